#include <algorithm>

#include "ptx/ir/builder.hpp"
#include "ptx/ir/flow.hpp"
#include "ptx/passes/passes.hpp"

namespace gantry::ptx::passes {

using namespace ir;

namespace {

bool makes_pointer_to(const Instruction& instruction, Space space) {
  return instruction.op == Op::to_generic && instruction.access.space == space;
}

/// What is known of the pointers into shared or into local memory. Both kinds are made inside the kernel, so they can
/// be followed from there.
class Pointers {
 public:
  Pointers(const Kernel& kernel, const DataFlow& flow, Space space) : space_(space), maybe_(kernel), unsure_(kernel) {
    follow(kernel, flow);
    find_unsure(kernel, flow);
  }

  Space space() const { return space_; }
  bool may_be(const Value& value) const { return maybe_.has(value); }
  bool must_be(const Value& value) const { return maybe_.has(value) && !unsure_.has(value); }

 private:
  template <class Test>
  static void add_results(const Kernel& kernel, Spread& set, const Test& test) {
    for (const Block& block : kernel.blocks) {
      for (const Instruction& instruction : block.code) {
        if (test(instruction)) set.add(instruction.results);
      }
    }
  }

  /// Once one has been stored, anything that is loaded may be one.
  void follow(const Kernel& kernel, const DataFlow& flow) {
    add_results(kernel, maybe_, [&](const Instruction& one) { return makes_pointer_to(one, space_); });
    bool stored = false;
    maybe_.drain([&](const Value& value) {
      for (const auto& [block, user] : flow.reads[value]) {
        if (user == nullptr || value.type == Type::boolean) continue;
        if (!is_access(user->op)) {
          maybe_.add(user->results);
        } else if (std::count(user->operands.begin() + 1, user->operands.end(), value) != 0 &&
                   !std::exchange(stored, true)) {
          add_results(kernel, maybe_, [](const Instruction& one) {
            return is_access(one.op) && one.access.sharing != Sharing::constant;
          });
        }
      }
    });
  }

  /// Whether the result is a pointer into the space, given what is known of the operands so far.
  bool keeps_space(const Instruction& instruction) const {
    const auto& in = instruction.operands;
    switch (instruction.op) {
      case Op::copy:
        return must_be(in[0]);
      case Op::select:
        return must_be(in[1]) && must_be(in[2]);
      case Op::add:
        return (must_be(in[0]) && !may_be(in[1])) || (must_be(in[1]) && !may_be(in[0]));
      case Op::subtract:
        return must_be(in[0]) && !may_be(in[1]);
      case Op::bit_or:
        return must_be(in[0]) && in[1].is_constant && in[1].bits <= UINT32_MAX;
      default:
        return makes_pointer_to(instruction, space_);
    }
  }

  void find_unsure(const Kernel& kernel, const DataFlow& flow) {
    add_results(kernel, unsure_, [&](const Instruction& one) { return !keeps_space(one); });
    unsure_.drain([&](const Value& value) {
      for (const auto& [block, user] : flow.reads[value]) {
        if (user != nullptr && !keeps_space(*user)) unsure_.add(user->results);
      }
    });
  }

  Space space_;
  Spread maybe_;
  Spread unsure_;
};

void access_in(Builder& builder, Instruction access, Space space) {
  access.access.space = space;
  if (space != Space::global) access.operands[0] = builder.term(access.operands[0]).low();
  builder.add(std::move(access));
}

void access_by_tag(Builder& builder, const Instruction& access, std::span<const Space> candidates) {
  if (candidates.empty()) {
    access_in(builder, access, Space::global);
    return;
  }
  builder.when(
      equal(builder.term(access.operands[0]).high(), generic_tag(candidates.front())),
      [&] { access_in(builder, access, candidates.front()); },
      [&] { access_by_tag(builder, access, candidates.subspan(1)); });
}

}  // namespace

void resolve_spaces(Kernel& kernel) {
  std::vector<Pointers> kinds;
  if (kernel.has(Op::to_generic)) {
    const DataFlow flow(kernel);
    for (const Space space : {Space::shared, Space::local}) kinds.emplace_back(kernel, flow, space);
  }
  Builder builder(kernel);
  rewrite(builder, [&](const Instruction& instruction) {
    if (instruction.op == Op::to_generic) {
      // A pointer may lie just before its array, and come back into it by an offset.
      const Term offset = builder.term(instruction.operands[0]).low().to(Type::i64, true);
      builder.assign(instruction.results[0], offset + (std::uint64_t{generic_tag(instruction.access.space)} << 32U));
      return true;
    }
    if (!is_access(instruction.op) || instruction.access.space != Space::generic) return false;
    const Value& address = instruction.operands[0];
    std::vector<Space> candidates;
    for (const Pointers& kind : kinds) {
      if (kind.may_be(address)) candidates.push_back(kind.space());
    }
    // An offset that came from a pointer of the other kind could carry the address there.
    if (candidates.size() == 1 &&
        std::ranges::any_of(kinds, [&](const Pointers& kind) { return kind.must_be(address); })) {
      access_in(builder, instruction, candidates.front());
    } else {
      access_by_tag(builder, instruction, candidates);
    }
    return true;
  });
}

}  // namespace gantry::ptx::passes
