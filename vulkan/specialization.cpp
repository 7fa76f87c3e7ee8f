#include "vulkan/specialization.hpp"

#include <bit>
#include <cmath>
#include <optional>
#include <spirv.hpp>
#include <unordered_map>

namespace gantry::vulkan {
namespace {

using Kind = SpecializationConstant::Kind;

template <class Float, class Bits>
std::optional<std::uint64_t> narrowed(double value) {
  const auto narrow = static_cast<Float>(value);
  if (std::isinf(static_cast<double>(narrow)) != std::isinf(value)) return std::nullopt;
  return std::bit_cast<Bits>(narrow);
}

/// As SPIR-V's words hold it: a narrow signed integer is extended. Nothing if it does not fit the type.
std::optional<std::uint64_t> encode(const SpecializationConstant& given, const Instruction& type) {
  if (type.opcode == spv::OpTypeBool) return given.kind == Kind::boolean ? std::optional(given.bits) : std::nullopt;
  const std::uint32_t width = type.words[2];
  if (type.opcode == spv::OpTypeFloat) {
    if (given.kind != Kind::floating) return std::nullopt;
    const auto value = std::bit_cast<double>(given.bits);
    return width == 64   ? given.bits
           : width == 32 ? narrowed<float, std::uint32_t>(value)
                         : narrowed<_Float16, std::uint16_t>(value);
  }
  if (given.kind != Kind::signed_integer && given.kind != Kind::unsigned_integer) return std::nullopt;
  const bool is_signed = type.words[3] != 0;
  const bool is_negative = given.kind == Kind::signed_integer && static_cast<std::int64_t>(given.bits) < 0;
  const auto needed = static_cast<std::uint32_t>(std::bit_width(is_negative ? ~given.bits : given.bits));
  if ((is_negative && !is_signed) || needed > (is_signed ? width - 1 : width)) return std::nullopt;
  return given.bits;
}

std::string describe(const Instruction& type) {
  if (type.opcode == spv::OpTypeBool) return "a bool";
  const char* const kind = type.opcode == spv::OpTypeFloat ? "floating-point number"
                           : type.words[3] != 0            ? "signed integer"
                                                           : "unsigned integer";
  return text::join("a ", type.words[2], "-bit ", kind);
}

}  // namespace

Constants apply_constants(Words& module, std::span<const SpecializationConstant> constants, const std::string& name) {
  if (constants.empty()) return {};
  std::unordered_multimap<std::uint32_t, std::uint32_t> results_by_id;
  std::unordered_map<std::uint32_t, Instruction> definitions;
  for (const Instruction& instruction : instructions_of(module)) {
    const auto& [opcode, words] = instruction;
    if (opcode == spv::OpDecorate && words[2] == spv::DecorationSpecId) results_by_id.emplace(words[3], words[1]);
    if (opcode >= spv::OpTypeBool && opcode <= spv::OpTypeFloat) definitions.emplace(words[1], instruction);
    if (opcode >= spv::OpSpecConstantTrue && opcode <= spv::OpSpecConstant) definitions.emplace(words[2], instruction);
  }

  Constants applied;
  for (const SpecializationConstant& given : constants) {
    const auto refuse = [&](const auto&... reason) {
      fail(ErrorCode::invalid_argument, "specialization constant ", given.id, " of '", name, "' ", reason...);
    };
    if (!results_by_id.contains(given.id)) refuse("does not exist");
    if (!applied.emplace(given.id, static_cast<std::uint32_t>(given.bits)).second) refuse("is given twice");
    for (auto [entry, end] = results_by_id.equal_range(given.id); entry != end; ++entry) {
      const Instruction& constant = definitions.at(entry->second);
      const Instruction& type = definitions.at(constant.words[1]);
      const std::optional<std::uint64_t> bits = encode(given, type);
      if (!bits) refuse("is ", describe(type), ", which its value does not fit");
      const std::span words(&module[static_cast<std::size_t>(constant.words.data() - module.data())],
                            constant.words.size());
      if (type.opcode == spv::OpTypeBool)
        words[0] = (words[0] & ~spv::OpCodeMask) | (bits != 0U ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse);
      for (std::size_t i = 3; i < words.size(); ++i)
        words[i] = static_cast<std::uint32_t>(bits.value_or(0) >> (32 * (i - 3)));
    }
  }
  return applied;
}

}  // namespace gantry::vulkan
