#include "tests/differential/reference.hpp"

#include <span>
#include <stdexcept>
#include <utility>

namespace differential {
namespace {

enum class State { running, waiting, exited };

struct Thread {
  std::uint32_t number = 0;
  State state = State::running;
  /// The line that is running, or at which the thread waits.
  std::uint32_t at = 0;
  std::vector<std::uint32_t> returns;
  std::vector<Bits> registers;
  /// The line that last set each register.
  std::vector<std::uint32_t> makers;
  /// No function recurses, so each has its registers, its locals and its parameters at a fixed place.
  Bytes local;
  Bytes call;

  unsigned lane() const { return number % 32; }
  Bits read(const Operand& operand) const {
    return operand.is_register ? registers[operand.value] ^ Bits { operand.negated } : operand.value;
  }
  void write(const Operand& operand, Bits value) {
    registers[operand.value] = value & operand.type.mask();
    makers[operand.value] = at;
  }
};

using Group = std::vector<Thread*>;

std::array<unsigned, 3> position(Shape shape, unsigned number) {
  return {number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y};
}

class Machine {
 public:
  Machine(const Program& program, Schedule schedule)
      : program_(program),
        backward_(schedule == Schedule::backward),
        undefined_(backward_ ? 0xa5 : 0x3c),
        memory_(program.memory),
        labels_(program.label_count),
        origins_(memory_[index(Space::buffer)].size() / 8) {
    for (std::uint32_t i = 0; i < program.lines.size(); ++i) {
      if (program.lines[i].action == Action::none) labels_[program.lines[i].label] = i;
    }
  }

  Interpretation run() {
    const unsigned blocks = program_.grid.size();
    for (unsigned i = 0; i < blocks; ++i) {
      block_ = backward_ ? blocks - 1 - i : i;
      run_block();
    }
    return {std::move(memory_[index(Space::buffer)]), std::move(origins_)};
  }

 private:
  const Line& line_of(const Thread& thread) const { return program_.lines[thread.at]; }

  [[noreturn]] void fail(const Thread& thread, std::string_view what) const {
    throw std::logic_error(join("the generated program is wrong: thread ", thread.number, ' ', what, " at line ",
                                thread.at + 1, ':', line_of(thread).text));
  }

  Thread start_thread(unsigned number) const {
    Thread thread;
    thread.number = number;
    thread.at = labels_[program_.entry_label];
    const Shape block = program_.block;
    const Shape grid = program_.grid;
    for (const auto& axes : {position(block, number),
                             {block.x, block.y, block.z},
                             position(grid, block_),
                             std::array{grid.x, grid.y, grid.z}}) {
      for (const unsigned axis : axes) thread.registers.push_back(axis);
    }
    const unsigned own = 1U << thread.lane();
    const unsigned lower = own - 1;
    for (const unsigned value : {thread.lane(), own, lower, lower | own, ~(lower | own), ~lower}) {
      thread.registers.push_back(value);
    }
    thread.registers.resize(program_.register_count, undefined_);
    thread.makers.resize(program_.register_count);
    thread.local.assign(memory_[index(Space::local)].size(), undefined_);
    thread.call.assign(memory_[index(Space::call)].size(), undefined_);
    return thread;
  }

  /// A warp goes as far as it can before the next one starts, so that a missing barrier shows.
  void run_block() {
    for (const Space space : {Space::shared, Space::dynamic}) std::ranges::fill(memory_[index(space)], undefined_);
    std::vector<Thread> threads;
    threads.reserve(program_.block.size());
    for (unsigned i = 0; i < program_.block.size(); ++i) threads.push_back(start_thread(i));
    const std::size_t warps = (threads.size() + 31) / 32;
    while (true) {
      Group arrived;
      for (std::size_t i = 0; i < warps; ++i) {
        const std::size_t first = (backward_ ? warps - 1 - i : i) * 32;
        run_warp(std::span(threads).subspan(first, std::min<std::size_t>(32, threads.size() - first)), arrived);
      }
      if (arrived.empty()) return;
      meet(arrived);
    }
  }

  void run_warp(std::span<Thread> warp, Group& arrived) {
    for (bool progress = true; progress;) {
      for (std::size_t i = 0; i < warp.size(); ++i) {
        Thread& thread = warp[backward_ ? warp.size() - 1 - i : i];
        while (thread.state == State::running) step(thread);
      }
      progress = false;
      for (const Thread& thread : warp) progress = try_to_meet(warp, thread) || progress;
    }
    const Thread* first = nullptr;
    for (Thread& thread : warp) {
      if (thread.state == State::exited) continue;
      if (first == nullptr) first = &thread;
      if (line_of(thread).action != Action::barrier || thread.at != first->at) fail(thread, "waits for ever");
      arrived.push_back(&thread);
    }
  }

  /// Lanes meet when all of a mask that have not exited wait with that mask, at instructions of one kind.
  bool try_to_meet(std::span<Thread> warp, const Thread& thread) {
    const Line& line = line_of(thread);
    if (thread.state != State::waiting || line.action != Action::warp) return false;
    const auto mask_of = [&](const Thread& lane) { return lane.read(line_of(lane).operands.back()) & u32.mask(); };
    const Bits mask = mask_of(thread);
    if ((mask >> thread.lane() & 1) == 0) fail(thread, "is not in its own mask");
    Group members;
    for (Thread& other : warp) {
      if ((mask >> other.lane() & 1) == 0 || other.state == State::exited) continue;
      const Line& theirs = line_of(other);
      if (other.state != State::waiting || theirs.action != Action::warp || mask_of(other) != mask) return false;
      members.push_back(&other);
    }
    meet(members);
    return true;
  }

  void meet(const Group& group) {
    const Meeting meeting = line_of(*group.front()).meeting;
    std::vector<Bits> offers;
    for (const Thread* thread : group) {
      const Line& line = line_of(*thread);
      if (line.meeting != meeting) fail(*thread, "meets an instruction of another kind");
      offers.push_back(meeting == Meeting::sync ? 0 : thread->read(line.operands[0]));
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      Thread& thread = *group[i];
      const Line& line = line_of(thread);
      const Values values = meeting >= Meeting::up ? shuffle(thread, group, offers) : vote(meeting, i, group, offers);
      for (std::size_t k = 0; k < line.results.size(); ++k) thread.write(line.results[k], values[k]);
      thread.state = State::running;
      ++thread.at;
    }
  }

  static Values vote(Meeting meeting, std::size_t own, const Group& group, const std::vector<Bits>& offers) {
    if (meeting == Meeting::sync) return {};
    const bool matches = meeting == Meeting::match_any || meeting == Meeting::match_all || meeting == Meeting::uniform;
    Bits lanes = 0;
    Bits count = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (offers[i] != (matches ? offers[own] : 1)) continue;
      lanes |= Bits{1} << group[i]->lane();
      ++count;
    }
    const bool all = count == group.size();
    switch (meeting) {
      case Meeting::count:
        return count;
      case Meeting::all:
      case Meeting::uniform:
        return Bits{all};
      case Meeting::any:
        return Bits{count != 0};
      case Meeting::match_all:
        return {all ? lanes : 0, Bits{all}};
      default:
        return lanes;
    }
  }

  Values shuffle(const Thread& thread, const Group& group, const std::vector<Bits>& offers) const {
    const Line& line = line_of(thread);
    const auto field = [&](std::size_t operand, unsigned shift) {
      return static_cast<int>(thread.read(line.operands[operand]) >> shift & 31);
    };
    const int lane = static_cast<int>(thread.lane());
    const int distance = field(1, 0);
    const int segment = field(2, 8);
    const int limit = (lane & segment) | (field(2, 0) & ~segment);
    const int source = line.meeting == Meeting::up          ? lane - distance
                       : line.meeting == Meeting::down      ? lane + distance
                       : line.meeting == Meeting::butterfly ? lane ^ distance
                                                            : (lane & segment) | (distance & ~segment);
    const bool inside = line.meeting == Meeting::up ? source >= limit : source <= limit;
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (std::cmp_equal(group[i]->lane(), inside ? source : lane)) return {offers[i], Bits{inside}};
    }
    fail(thread, "reads a lane that takes no part");
  }

  void step(Thread& thread) {
    const Line& line = line_of(thread);
    switch (line.guard && thread.read(*line.guard) == 0 ? Action::none : line.action) {
      case Action::none:
        break;
      case Action::compute: {
        Values values;
        for (std::size_t i = 0; i < line.operands.size(); ++i) values[i] = thread.read(line.operands[i]);
        values = line.form->evaluate(values);
        for (std::size_t i = 0; i < line.results.size(); ++i) thread.write(line.results[i], values[i]);
        break;
      }
      case Action::copy:
        thread.write(line.results[0], thread.read(line.operands[0]));
        break;
      case Action::in_space:
        thread.write(line.results[0],
                     Bits{suffix(space_of(thread, thread.read(line.operands[0]))) == suffix(line.space)});
        break;
      case Action::load:
      case Action::store:
      case Action::atomic:
        access(thread, line);
        break;
      case Action::call:
        thread.returns.push_back(thread.at);
        [[fallthrough]];
      case Action::branch:
        thread.at = labels_[line.label];
        break;
      case Action::ret:
        if (!thread.returns.empty()) {
          thread.at = thread.returns.back();
          thread.returns.pop_back();
          break;
        }
        [[fallthrough]];
      case Action::exit:
        thread.state = State::exited;
        return;
      case Action::barrier:
      case Action::warp:
        thread.state = State::waiting;
        return;
    }
    ++thread.at;
  }

  Space space_of(const Thread& thread, Bits address) const {
    const Bits number = address >> offset_width;
    if (number == index(Space::generic) || number >= space_count) fail(thread, "follows a wild pointer");
    return static_cast<Space>(number);
  }

  void access(Thread& thread, const Line& line) {
    const Bits address = thread.read(line.operands[0]) + static_cast<Bits>(line.offset);
    const Space space = space_of(thread, address);
    if (line.space != Space::generic && suffix(line.space) != suffix(space)) fail(thread, "names the wrong space");
    Bytes& bytes = space == Space::local ? thread.local : space == Space::call ? thread.call : memory_[index(space)];
    const std::size_t size = line.type.bytes();
    const std::size_t count = line.action == Action::load    ? line.results.size()
                              : line.action == Action::store ? line.operands.size() - 1
                                                             : 1;
    std::size_t offset = address - address_of(space, 0);
    if (offset % (size * count) != 0 || offset + size * count > bytes.size()) fail(thread, "uses a bad address");

    for (std::size_t i = 0; i < count; ++i, offset += size) {
      const Bits old = read_bits(bytes, offset, size);
      if (line.action != Action::load) {
        const Operand& source = line.operands[i + 1];
        const bool plain = line.action == Action::store;
        const Bits value = thread.read(source);
        write_bits(bytes, offset, size,
                   plain ? value : line.form->evaluate({old, value, thread.read(line.operands.back())})[0]);
        if (space == Space::buffer) {
          const std::uint32_t maker = plain && source.is_register ? thread.makers[source.value] : thread.at;
          origins_[offset / 8] = {++time_, block_, thread.number, thread.at, maker};
        }
      }
      if (!line.results.empty()) thread.write(line.results[i], static_cast<Bits>(line.type.integer(old)));
    }
  }

  const Program& program_;
  bool backward_;
  std::uint8_t undefined_;
  std::array<Bytes, space_count> memory_;
  std::vector<std::uint32_t> labels_;
  std::vector<Origin> origins_;
  std::uint32_t block_ = 0;
  std::uint32_t time_ = 0;
};

}  // namespace

Interpretation interpret(const Program& program, Schedule schedule) { return Machine(program, schedule).run(); }

}  // namespace differential
