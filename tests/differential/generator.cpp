#include "tests/differential/generator.hpp"

namespace differential {

std::string Features::names() const {
  std::string text = "arithmetic";
  for (const auto& [on, name] : {std::pair(control, "control"),
                                 {jumps, "jumps"},
                                 {exits, "exits"},
                                 {calls, "calls"},
                                 {floats, "floats"},
                                 {memory, "memory"},
                                 {pointers, "pointers"},
                                 {atomics, "atomics"},
                                 {barriers, "barriers"},
                                 {skew, "skew"},
                                 {warps, "warps"},
                                 {groups, "groups"}}) {
    if (on) text += join(' ', name);
  }
  return text;
}

Generator::Generator(std::uint64_t seed, std::set<unsigned> omitted)
    : random_(seed), code_(random_.pick(structure_sizes)), omitted_(std::move(omitted)) {}

void Generator::choose_features() {
  const unsigned share = random_.pick({30U, 50U, 70U, 100U});
  Features& f = features_;
  f.control = random_.chance(90);
  f.jumps = f.control && random_.chance(70);
  for (bool* feature : {&f.calls, &f.floats, &f.memory, &f.pointers, &f.atomics}) *feature = random_.chance(share);
  f.exits = random_.chance(40);
  f.barriers = random_.chance(50);
  f.skew = f.barriers && f.control && random_.chance(40);
  f.warps = random_.chance(55);
  f.groups = f.warps && f.control && random_.chance(60);
  barrier_kind_ = random_.pick({Meeting::sync, Meeting::sync, Meeting::sync, Meeting::count, Meeting::any});
}

void Generator::choose_shape() {
  Program& program = code_.program();
  // The areas of a larger block would not fit into 32 KiB of shared memory.
  const bool large = !features_.memory && !features_.pointers && !features_.atomics && random_.chance(8);
  if (large) {
    program.block = random_.pick<Shape>({{256}, {333}, {16, 32}, {10, 10, 10}, {1024}});
  } else if (random_.chance(45)) {
    program.block = random_.pick<Shape>({{32}, {64}, {96}, {128}, {8, 8}, {16, 6}, {4, 4, 8}, {1, 32}, {2, 1, 32}});
  } else if (random_.chance(50)) {
    program.block = {random_.between(1, 135)};
  } else {
    program.block = {random_.between(1, 9), random_.between(1, 5), random_.between(1, 3)};
  }
  program.grid = large ? Shape{random_.between(1, 2)}
                       : random_.pick<Shape>({{1}, {2}, {3}, {5}, {1, 3}, {1, 1, 2}, {2, 2}, {2, 1, 3}, {2, 3, 2}});
}

/// An omitted statement is written and then dropped, so that it uses up the same random numbers.
void Generator::as_statement(const std::function<void()>& write) {
  const unsigned number = statement_count_++;
  const std::size_t lines = code_.body().size();
  const std::size_t kept = kept_.size();
  kept_.push_back(number);
  write();
  if (!omitted_.contains(number)) return;
  code_.drop_from(lines);
  kept_.resize(kept);
}

void Generator::choose_statement(const Context& context) {
  struct Choice {
    bool possible;
    unsigned weight;
    void (Generator::*write)(const Context&);
  };
  const Features& f = features_;
  const bool kernel = frame_.is_kernel;
  const bool nest = f.control && context.depth < 5 && code_.size() < frame_.budget;
  const bool together = f.warps && context.level >= Level::group;
  const std::array<Choice, 17> choices{{
      {true, 24, &Generator::arithmetic},
      {nest, 11, &Generator::branches},
      {nest && frame_.repeats <= 9, 8, &Generator::loop},
      {nest && f.jumps, 4, &Generator::gotos},
      {f.jumps && !context.targets.empty(), 12, &Generator::jump},
      {f.exits, 3, &Generator::leave},
      {!functions_.empty(), 10, &Generator::call},
      {f.memory || f.pointers, 16, &Generator::load_or_store},
      {f.pointers, 6, &Generator::move_pointer},
      {f.atomics, 1, &Generator::fence},
      {f.atomics && kernel, 4, &Generator::private_atomic},
      {f.atomics && kernel, 4, &Generator::contended_atomic},
      {may_use_barrier(context), 12, &Generator::barrier},
      {f.barriers && kernel, 6, &Generator::exchange},
      {together, 16, &Generator::warp_operation},
      {together && kernel, 2, &Generator::warp_exchange},
      {together && f.groups, 2, &Generator::in_both_arms},
  }};
  while (true) {
    const Choice choice = random_.pick(choices);
    if (choice.possible && random_.below(24) < choice.weight) {
      (this->*choice.write)(context);
      return;
    }
  }
}

void Generator::statement(const Context& context) {
  as_statement([&] { choose_statement(context); });
}

void Generator::statements(const Context& context, unsigned most) {
  for (unsigned count = random_.between(1, most); count > 0; --count) statement(context);
}

void Generator::fill_budget(const Context& context) {
  while (code_.size() < frame_.budget) statement(context);
}

RandomKernel Generator::generate() {
  choose_features();
  choose_shape();
  Program& program = code_.program();
  Bytes& buffer = program.memory[index(Space::buffer)];
  Bytes& parameters = program.memory[index(Space::parameter)];
  for (std::size_t i = structure_offset; i < parameters.size(); i += 8) write_bits(parameters, i, 8, random_.bits());
  // Threads start anywhere in the first half.
  table_offset_ = code_.reserve(Space::buffer, std::size_t{2} * table_size);
  for (unsigned i = 0; i < 2 * table_size; i += 8) {
    const Bits halves = draw(random_, u32) << 32;
    write_bits(buffer, table_offset_ + i, 8, random_.chance(50) ? halves | draw(random_, u32) : draw(random_, u64));
  }

  for (unsigned count = features_.calls ? random_.between(1, 3) : 0; count > 0; --count) write_function();

  frame_ = {
      .is_kernel = true, .budget = random_.between(70, features_.calls ? 200 : 300), .end_label = code_.new_label()};
  fill_budget({});
  read_shared_tallies();
  for (const auto& [key, value] : frame_.pool) as_statement([&] { observe(value); });
  code_.place(frame_.end_label);
  code_.emit({"ret;", Action::ret});
  scatter_blocks();
  if (prologue_needs_barrier_) code_.in_prologue([&] { return barrier_instruction(); });

  // The traces end the buffer, and the kernel's number says where they start. They lie word by word, thread after
  // thread, so that the code need not know their length.
  const std::size_t threads = std::size_t{program.grid.size()} * program.block.size();
  write_bits(parameters, number_offset, 4, code_.reserve(Space::buffer, threads * trace_length_ * 8));
  return {features_, code_.finish_kernel(), kept_};
}

RandomKernel generate(std::uint64_t seed, const std::set<unsigned>& omitted) {
  return Generator(seed, omitted).generate();
}

}  // namespace differential
