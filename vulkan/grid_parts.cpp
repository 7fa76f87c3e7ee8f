#include "vulkan/grid_parts.hpp"

#include <algorithm>
#include <initializer_list>
#include <spirv.hpp>
#include <unordered_map>

namespace gantry::vulkan {
namespace {

using namespace spv;
using Operands = std::span<const std::uint32_t>;

constexpr std::size_t version_word = 1;
constexpr std::size_t bound_word = 3;
/// From this version on, an entry point lists every global variable that it uses.
constexpr std::uint32_t version_1_4 = 0x10400;

class Rewriter {
 public:
  Rewriter(const Words& module, const Interface& interface, std::uint32_t block_width)
      : interface_(interface),
        block_width_(block_width),
        code_(instructions_of(module)),
        out_(module.begin(), module.begin() + 5) {
    survey();
  }

  Words run() && {
    bool seen_type = false;
    bool seen_function = false;
    for (const Instruction& instruction : code_) {
      const std::uint32_t opcode = instruction.opcode;
      if (opcode >= OpTypeVoid && opcode <= OpTypeForwardPointer && !std::exchange(seen_type, true)) open_types();
      if (opcode == OpFunction && !std::exchange(seen_function, true)) close_types();
      rewrite(instruction);
    }
    return std::move(out_);
  }

 private:
  /// A pointer to a built-in vector, or to one of its components.
  struct BuiltInPointer {
    std::uint32_t built_in;
    /// The id of the component's index; 0 for the whole vector.
    std::uint32_t index = 0;
  };

  std::uint32_t new_id() { return out_[bound_word]++; }

  void emit(std::uint32_t opcode, Operands first, std::initializer_list<std::uint32_t> more = {}) {
    out_.push_back(static_cast<std::uint32_t>(1 + first.size() + more.size()) << WordCountShift | opcode);
    out_.insert(out_.end(), first.begin(), first.end());
    out_.insert(out_.end(), more);
  }

  void emit(std::uint32_t opcode, std::initializer_list<std::uint32_t> operands) { emit(opcode, {}, operands); }

  std::uint32_t value(std::uint32_t opcode, std::uint32_t type, std::initializer_list<std::uint32_t> operands) {
    const std::array head{type, new_id()};
    emit(opcode, head, operands);
    return head[1];
  }

  void survey() {
    std::unordered_map<std::uint32_t, std::uint32_t> pointees;
    for (const auto& [opcode, words] : code_) {
      if (opcode == OpDecorate && words[2] == DecorationBuiltIn &&
          (words[3] == BuiltInWorkgroupId || words[3] == BuiltInGlobalInvocationId ||
           words[3] == BuiltInNumWorkgroups)) {
        pointers_[words[1]] = {words[3]};
      }
      if (opcode == OpTypeInt && words[2] == 32 && words[3] == 0) word_type_ = words[1];
      if (opcode == OpTypeVector && words[2] == word_type_ && words[3] == 3) vector_type_ = words[1];
      if (opcode == OpTypePointer) pointees[words[1]] = words[3];
      if (opcode == OpVariable && words[2] == interface_.push_variable) block_type_ = pointees[words[1]];
    }
    variable_ = interface_.push_variable;
    for (std::uint32_t* id : {&word_type_, &vector_type_, &block_type_, &variable_}) {
      if (*id == 0) *id = new_id();
    }
  }

  std::uint32_t first_member() const { return static_cast<std::uint32_t>(interface_.slots.size()); }

  /// Ends the decorations, and declares the integer types first, since the block now needs one.
  void open_types() {
    if (interface_.push_variable == 0) emit(OpDecorate, {block_type_, DecorationBlock});
    for (const std::uint32_t i : {0U, 1U}) {
      emit(OpMemberDecorate, {block_type_, first_member() + i, DecorationOffset, interface_.push_bytes + 4 * i});
    }
    emit(OpTypeInt, {word_type_, 32, 0});
    emit(OpTypeVector, {vector_type_, word_type_, 3});
  }

  void close_types() {
    if (interface_.push_variable == 0) {
      const std::uint32_t pointer_type = new_id();
      emit(OpTypeStruct, {block_type_, word_type_, word_type_});
      emit(OpTypePointer, {pointer_type, StorageClassPushConstant, block_type_});
      emit(OpVariable, {pointer_type, variable_, StorageClassPushConstant});
    }
    member_pointer_type_ = new_id();
    emit(OpTypePointer, {member_pointer_type_, StorageClassPushConstant, word_type_});
    zero_ = value(OpConstant, word_type_, {0});
    width_ = value(OpConstant, word_type_, {block_width_});
    first_block_member_ = value(OpConstant, word_type_, {first_member()});
    other_blocks_member_ = value(OpConstant, word_type_, {first_member() + 1});
  }

  void rewrite(const Instruction& instruction) {
    const auto& [opcode, words] = instruction;
    const Operands operands = words.subspan(1);
    const bool of_another_kernel =
        (opcode == OpExecutionMode || opcode == OpExecutionModeId) && words[1] != interface_.function;
    const bool moved_to_front =
        (opcode == OpTypeInt && words[1] == word_type_) || (opcode == OpTypeVector && words[1] == vector_type_);
    if (of_another_kernel || moved_to_front) return;
    const auto source = words.size() > 3 ? pointers_.find(words[3]) : pointers_.end();

    if (opcode == OpEntryPoint) {
      if (words[2] == interface_.function) rewrite_entry_point(words);
    } else if (opcode == OpTypeStruct && words[1] == block_type_) {
      emit(opcode, operands, {word_type_, word_type_});
    } else if (opcode == OpLoad && source != pointers_.end()) {
      rewrite_load(words, source->second);
    } else {
      if (opcode == OpCopyMemory && pointers_.contains(words[2])) {
        fail(ErrorCode::unsupported,
             "the kernel reads a built-in variable with OpCopyMemory, so its grid cannot be split");
      }
      if ((opcode == OpAccessChain || opcode == OpInBoundsAccessChain || opcode == OpCopyObject) &&
          source != pointers_.end()) {
        const BuiltInPointer base = source->second;
        pointers_[words[2]] = {base.built_in, words.size() > 4 ? words[4] : base.index};
      }
      emit(opcode, operands);
    }
  }

  void rewrite_entry_point(Operands words) {
    const std::size_t name_words = std::string_view(reinterpret_cast<const char*>(&words[3])).size() / 4 + 1;
    const bool listed = std::ranges::count(words.subspan(3 + name_words), variable_) != 0;
    if (listed || out_[version_word] < version_1_4) {
      emit(OpEntryPoint, words.subspan(1));
    } else {
      emit(OpEntryPoint, words.subspan(1), {variable_});
    }
  }

  void rewrite_load(Operands words, const BuiltInPointer& pointer) {
    const std::uint32_t type = words[1];
    const std::uint32_t in_part = value(OpLoad, type, {words[3]});
    const std::uint32_t member = pointer.built_in == BuiltInNumWorkgroups ? other_blocks_member_ : first_block_member_;
    std::uint32_t added = value(OpLoad, word_type_, {value(OpAccessChain, member_pointer_type_, {variable_, member})});
    if (pointer.built_in == BuiltInGlobalInvocationId) added = value(OpIMul, word_type_, {added, width_});
    added = value(OpCompositeConstruct, vector_type_, {added, zero_, zero_});
    if (pointer.index != 0) added = value(OpVectorExtractDynamic, word_type_, {added, pointer.index});
    emit(OpIAdd, {type, words[2], in_part, added});
  }

  const Interface& interface_;
  std::uint32_t block_width_;
  std::vector<Instruction> code_;
  Words out_;
  std::unordered_map<std::uint32_t, BuiltInPointer> pointers_;
  // Ids.
  std::uint32_t word_type_ = 0;
  std::uint32_t vector_type_ = 0;
  std::uint32_t block_type_ = 0;
  std::uint32_t member_pointer_type_ = 0;
  std::uint32_t variable_ = 0;
  std::uint32_t zero_ = 0;
  std::uint32_t width_ = 0;
  std::uint32_t first_block_member_ = 0;
  std::uint32_t other_blocks_member_ = 0;
};

}  // namespace

Words for_grid_parts(const Words& module, const Interface& interface, std::uint32_t block_width) {
  return Rewriter(module, interface, block_width).run();
}

}  // namespace gantry::vulkan
