#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "backends/contract/module.hpp"
#include "base/bytes.hpp"

// What the plugin and try-link say to each other. They are of one build, so plain values go as they lie in memory.
namespace gantry::cuda {

/// try-link prints this once it has a context, and then its reply.
constexpr std::string_view link_started = "try-link has started\n";

struct LinkRequest {
  /// Not its index, since the program may have changed CUDA_VISIBLE_DEVICES.
  Uuid device{};
  backend::Code output{};
  std::vector<backend::Code> inputs{};

  /// `JitOptions::native` stays behind, since it may hold pointers.
  template <class Visit>
  void visit(const Visit& each) {
    const auto code = [&](backend::Code& one) {
      each(one.format, one.name, one.bytes, one.line_info, one.jit.optimization_level, one.jit.max_registers,
           one.jit.load_caching, one.jit.debug_info, one.jit.verbose);
    };
    std::size_t count = inputs.size();
    each(device, count);
    inputs.resize(count);
    code(output);
    for (backend::Code& input : inputs) code(input);
  }
};

struct LinkReply {
  bool is_linked = false;
  std::string image{};
  std::string log{};
  ErrorDetails failure{};

  template <class Visit>
  void visit(const Visit& each) {
    each(is_linked, image, log, failure.code, failure.message, failure.native.code, failure.native.name,
         failure.native.description, failure.log, failure.file, failure.line);
  }
};

template <class T>
void encode_field(std::string& bytes, const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    encode_field(bytes, value.size());
    bytes += value;
  } else {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

template <class T>
bool decode_field(std::string_view& bytes, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    if (!decode_field(bytes, size) || size > bytes.size()) return false;
    value = bytes.substr(0, size);
    bytes.remove_prefix(size);
  } else {
    const std::optional<T> read = read_at<T>(bytes, 0);
    if (!read) return false;
    value = *read;
    bytes.remove_prefix(sizeof value);
  }
  return true;
}

template <class Message>
std::string encode(Message message) {
  std::string bytes;
  message.visit([&](const auto&... fields) { (encode_field(bytes, fields), ...); });
  return bytes;
}

/// False if it is cut short.
template <class Message>
bool decode(std::string_view bytes, Message& message) {
  bool is_whole = true;
  message.visit([&](auto&... fields) { is_whole = (is_whole && ... && decode_field(bytes, fields)); });
  return is_whole;
}

}  // namespace gantry::cuda
