#include "tests/differential/compare.hpp"

#include <exception>

#include "tests/differential/generate.hpp"

namespace differential {
namespace {

/// Names the differing word that the reference wrote first, since later ones may only follow from it.
std::string describe_difference(const Program& program, const Bytes& got, const Bytes& expected) {
  const auto [reference, origins] = interpret(program);
  std::size_t first = 0;
  std::size_t count = 0;
  for (std::size_t word = 0; word < origins.size(); ++word) {
    if (read_bits(got, word * 8, 8) == read_bits(expected, word * 8, 8)) continue;
    // The time of a word that was never written wraps round, to come last.
    if (count++ == 0 || origins[word].time - 1 < origins[first].time - 1) first = word;
  }
  const Origin& origin = origins[first];
  std::string values = join("  ", count, " words differ; the first, at byte ", first * 8, ", is 0x", std::hex,
                            read_bits(got, first * 8, 8), " but should be 0x", read_bits(expected, first * 8, 8));
  // Against a device, either side may be the one that is wrong.
  if (expected != reference) {
    values += got == reference ? "\n  but the CPU reference agrees with the tested device"
                               : "\n  and the CPU reference agrees with neither";
  }
  if (origin.time == 0) return values + "\n  no thread should write it\n";
  const auto line = [&](std::size_t at) { return join("line ", at + 1, ": ", program.lines[at].text.substr(1)); };
  return join(values, "\n  block ", origin.block, ", thread ", origin.thread, " stored it at ", line(origin.store),
              "\n  and made it at ", line(origin.maker), '\n');
}

Outcome compare(std::uint64_t seed, const RandomKernel& kernel, const Runner& tested, const Runner& against) {
  const Program& program = kernel.program;
  const std::string title = join("seed ", seed, ", grid ", program.grid, ", block ", program.block, ", ",
                                 program.lines.size(), " lines (", kernel.features.names(), ')');
  try {
    const Bytes expected = against.run(program);
    const Bytes got = tested.run(program);
    if (got == expected) return {};
    return {Outcome::Verdict::mismatched, "mismatch: " + title + '\n' + describe_difference(program, got, expected)};
  } catch (const std::exception& error) {
    return failure(title, error);
  }
}

/// Takes out computations and loads whose results nothing reads.
RandomKernel without_dead_lines(RandomKernel kernel) {
  std::vector<Line>& lines = kernel.program.lines;
  for (bool changed = true; changed;) {
    std::set<Bits> read;
    for (const Line& line : lines) {
      for (const Operand& operand : line.operands) {
        if (operand.is_register) read.insert(operand.value);
      }
      if (line.guard) read.insert(line.guard->value);
    }
    changed =
        0 != std::erase_if(lines, [&](const Line& line) {
          return (line.action == Action::compute || line.action == Action::copy || line.action == Action::load) &&
                 std::ranges::none_of(line.results, [&](const Operand& result) { return read.contains(result.value); });
        });
  }
  return kernel;
}

}  // namespace

Outcome compare_kernel(std::uint64_t seed, const Runner& tested, const Runner& against, bool reduce) {
  RandomKernel smallest = generate(seed);
  Outcome outcome = compare(seed, smallest, tested, against);
  if (!reduce || outcome.verdict == Outcome::Verdict::agreed) return outcome;

  const auto still_fails = [&](RandomKernel kernel) {
    if (outcome.verdict == Outcome::Verdict::faulted) return false;
    Outcome next = compare(seed, kernel, tested, against);
    if (next.verdict != outcome.verdict && next.verdict != Outcome::Verdict::faulted) return false;
    outcome = std::move(next);
    smallest = std::move(kernel);
    return true;
  };
  std::set<unsigned> omitted;
  for (std::size_t before = 0; before != smallest.statements.size();) {
    const std::vector<unsigned> statements = smallest.statements;
    before = statements.size();
    for (const unsigned statement : statements) {
      if (!std::ranges::binary_search(smallest.statements, statement)) continue;
      omitted.insert(statement);
      if (!still_fails(generate(seed, omitted))) omitted.erase(statement);
    }
  }
  still_fails(without_dead_lines(smallest));
  outcome.report += smallest.program.text();
  return outcome;
}

}  // namespace differential
