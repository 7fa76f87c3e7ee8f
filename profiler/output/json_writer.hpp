#pragma once

#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

namespace gantry::profiler {

using Json = nlohmann::ordered_json;

/// In ASCII, so that it is safe on a terminal too. Bytes that are not UTF-8 become U+FFFD.
inline std::string dumped(const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); }

/// Writes an object whose last member is an array, an item at a time and each on a line, so that it need not fit in
/// memory.
class JsonWriter {
 public:
  /// The head has the other members, and at least one.
  JsonWriter(std::ostream& out, const Json& head, std::string_view array) : out_(out) {
    std::string text = dumped(head);
    text.back() = ',';
    out_ << text << '"' << array << "\":[";
  }

  void add(const Json& item) { out_ << std::exchange(separator_, ",\n") + dumped(item); }
  void finish() { out_ << "\n]}\n"; }

 private:
  std::ostream& out_;
  const char* separator_ = "\n";
};

}  // namespace gantry::profiler
