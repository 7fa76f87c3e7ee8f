#pragma once

#include <optional>
#include <utility>

#include "ptx/ir/builder.hpp"

namespace gantry::ptx::passes {

/// Words of the compiler's own shared memory, which take room only if they are used.
class Scratch {
 public:
  Scratch(ir::Builder& builder, std::uint64_t words) : builder_(builder), words_(words) {}

  ir::Term load(const ir::Term& index) {
    return builder_.compute(ir::Op::load, ir::Type::i32, {address(index)}, {ir::Space::scratch});
  }

  /// Strong, if several threads may store at once.
  void store(const ir::Term& index, const ir::Term& value, ir::Sharing sharing = ir::Sharing::weak) {
    builder_.add({ir::Op::store, {}, {address(index), value}, {ir::Space::scratch, 4, sharing}});
  }

  void update(ir::Atomic how, const ir::Term& index, const ir::Term& value) {
    builder_.compute(ir::Op::atomic, ir::Type::i32, {address(index), value},
                     {ir::Space::scratch, 4, ir::Sharing::strong, how});
  }

 private:
  ir::Term address(const ir::Term& index) {
    std::uint64_t& used = builder_.kernel().scratch_bytes;
    if (!start_) start_ = std::exchange(used, used + 4 * words_);
    return index * 4 + *start_;
  }

  ir::Builder& builder_;
  std::uint64_t words_;
  std::optional<std::uint64_t> start_;
};

}  // namespace gantry::ptx::passes
