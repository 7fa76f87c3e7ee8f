// Branches, loops and jumps. A construct settles its level first, and then takes only conditions and jumps that are
// at least that uniform, so barriers and warp instructions inside it are safe.
#include "tests/differential/generator.hpp"

namespace differential {

Context Generator::nested(const Context& context) {
  Context inner = context;
  ++inner.depth;
  const bool synchronizes = features_.barriers || features_.warps;
  if (random_.chance(synchronizes ? 30 : 75)) {
    inner.level = Level::thread;
  } else if (random_.chance(features_.skew ? 60 : features_.barriers ? 15 : 45)) {
    inner.level = std::min(inner.level, Level::warp);
  }
  return inner;
}

Operand Generator::condition(const Context& context, Level level, bool rare) {
  if (level == Level::thread && random_.chance(25)) {
    const unsigned threads = code_.program().block.size();
    return code_.op("setp.ge.u32", {thread_in_block(), random_.between(rare ? threads * 2 / 3 : 0, threads)});
  }
  if (level == Level::thread && !rare && random_.chance(40)) {
    // Never a pooled predicate itself: NVIDIA's compiler (CUDA 13.0) takes one that was branched on for a constant,
    // even in a loop that changes it.
    if (random_.chance(50)) return code_.op("setp.lt.s32", {pooled(b32), pooled(b32)});
    return code_.op("xor.pred", {pooled(pred), code_.op("setp.ne.s32", {code_.op("and.b32", {pooled(b32), 4}), 0})});
  }
  // Uniform by a vote, which a compiler cannot tell from where the operands came from.
  if (features_.warps && (level == Level::group || level == Level::warp) && random_.chance(25)) {
    const Operand few = code_.op("setp.lt.u32", {hashed(context, Level::thread), rare ? 2 : 8});
    return meet(Meeting::any, {few}, context.mask)[0];
  }
  return code_.op("setp.lt.u32", {hashed(context, level), rare ? random_.between(16, 64) : random_.between(64, 192)});
}

void Generator::branches(const Context& context) {
  Context taken = nested(context);
  Context other = taken;
  const bool split = features_.groups && context.level >= Level::group && random_.chance(45);
  const Operand predicate = condition(context, split ? Level::thread : taken.level);
  const bool has_else = random_.chance(50);
  if (split) {
    taken.level = other.level = Level::group;
    taken.mask = meet(Meeting::ballot, {predicate}, context.mask)[0];
    if (has_else) other.mask = meet(Meeting::ballot, {predicate.inverse()}, context.mask)[0];
  }
  const std::size_t skip = code_.new_label();
  code_.branch_if(predicate.inverse(), skip, taken.level >= Level::warp && random_.chance(30));
  statements(taken, 4);
  if (has_else) {
    const std::size_t end = code_.new_label();
    code_.branch(end);
    code_.place(skip);
    statements(other, 3);
    code_.place(end);
  } else {
    code_.place(skip);
  }
}

void Generator::loop(const Context& context) {
  Context inner = nested(context);
  // The lanes that stay in the loop make a smaller group each time round.
  const bool shrinks = features_.groups && context.level >= Level::group && random_.chance(35);
  const Operand trips = random_.chance(20)
                            ? Operand(random_.between(2, 3))
                            : code_.op("and.b32", {hashed(context, shrinks ? Level::thread : inner.level), 3});
  if (shrinks) {
    inner.level = Level::group;
    inner.mask = code_.op("mov.b32", {context.mask});
  }
  inner.counter = code_.op("mov.u32", {0});
  const std::size_t head = code_.new_label();
  const std::size_t end = code_.new_label();
  const bool tests_first = shrinks || random_.chance(50);
  const std::size_t again = tests_first ? head : code_.new_label();
  inner.targets.push_back({again, inner.level, inner.mask});
  inner.targets.push_back({end, inner.level, inner.mask});
  const auto count = [&](const std::string& comparison) {
    code_.set(inner.counter, "add.s32", {inner.counter, 1});
    return code_.op(comparison, {inner.counter, trips});
  };

  code_.place(head);
  if (tests_first) {
    const Operand stays = count("setp.le.u32");
    if (shrinks) code_.set(inner.mask, "mov.b32", meet(Meeting::ballot, {stays}, inner.mask));
    code_.branch_if(stays.inverse(), end);
  }
  frame_.repeats *= 3;
  statements(inner, 5);
  frame_.repeats /= 3;
  if (tests_first) {
    code_.branch(head);
  } else {
    code_.place(again);
    code_.branch_if(count("setp.lt.s32"), head);
  }
  code_.place(end);
}

/// A run of statements with labels between them. Jumps to those overlap, as no nesting of ifs does.
void Generator::gotos(const Context& context) {
  Context inner = nested(context);
  const unsigned count = random_.between(2, 4);
  for (unsigned i = 0; i < count; ++i) inner.targets.push_back({code_.new_label(), inner.level, inner.mask});
  for (unsigned i = 0; i < count; ++i) {
    const Target ahead = inner.targets[context.targets.size() + random_.below(count - i)];
    code_.branch_if(condition(inner, inner.level), ahead.label);
    statements(inner, 2);
    // The next label is reached from here, or else from a jump of its own.
    if (i + 1 < count && random_.chance(25)) {
      code_.branch_if(condition(inner, inner.level), inner.targets.back().label);
      statement(inner);
      code_.branch(inner.targets[context.targets.size()].label);
    }
    code_.place(inner.targets.back().label);
    inner.targets.pop_back();
  }
}

void Generator::jump(const Context& context) {
  const Target target = random_.pick(context.targets);
  if (target.level != Level::thread && (target.level != context.level || target.mask.text != context.mask.text)) return;
  const Operand predicate = condition(context, target.level, random_.chance(60));
  if (random_.chance(60)) {
    code_.branch_if(predicate, target.label);
    return;
  }
  const std::size_t stay = code_.new_label();
  code_.branch_if(predicate.inverse(), stay);
  arithmetic(context);
  code_.branch(target.label);
  code_.place(stay);
}

/// Ends some threads. Any may end anywhere, since barriers and warp instructions do not wait for those that have.
void Generator::leave(const Context& context) {
  const Level level = std::min(context.level, random_.pick({Level::thread, Level::thread, Level::warp}));
  const Operand predicate = condition(context, level, true);
  const bool returns = frame_.is_kernel && random_.chance(60);
  const Line ending = returns ? Line{"ret;", Action::ret} : Line{"exit;", Action::exit};
  if (returns && random_.chance(50)) {
    code_.branch_if(predicate, frame_.end_label);
  } else if (random_.chance(50)) {
    code_.emit(ending);
    code_.guard(predicate);
  } else {
    const std::size_t stay = code_.new_label();
    code_.branch_if(predicate.inverse(), stay);
    observe(pooled(b32));
    code_.emit(ending);
    code_.place(stay);
  }
}

/// Moves runs of blocks behind the function's last line, so that the text's order is not the flow's.
void Generator::scatter_blocks() {
  std::vector<Line>& body = code_.body();
  // How many numbers this takes depends on which statements were omitted.
  Random random(random_.bits());
  for (unsigned count = features_.jumps ? random.below(4) : 0; count > 0; --count) {
    std::vector<std::ptrdiff_t> labels;
    for (auto line = body.begin(); line != body.end(); ++line) {
      if (line->action == Action::none && line->label != 0) labels.push_back(line - body.begin());
    }
    if (labels.size() < 4) return;
    const std::size_t first = random.below(labels.size() - 2);
    const auto from = body.begin() + labels[first];
    const auto to = body.begin() + labels[first + random.between(1, 2)];
    std::vector<Line> moved(from, to);
    moved.push_back(Builder::branch_line(to->label, true));
    *from = Builder::branch_line(from->label, true);
    body.erase(from + 1, to);
    body.insert(body.end(), moved.begin(), moved.end());
  }
}

}  // namespace differential
