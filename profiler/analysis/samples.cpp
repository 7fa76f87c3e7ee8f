#include "profiler/analysis/samples.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <tuple>

#include "base/demangle.hpp"
#include "base/os/system.hpp"
#include "profiler/analysis/cubin.hpp"
#include "profiler/analysis/disassembly.hpp"
#include "profiler/analysis/ranking.hpp"

namespace gantry::profiler {
namespace {

using Counts = std::vector<std::uint64_t>;
using Sampled = std::vector<std::pair<const backend::SampleRecords::Place*, const Counts*>>;

StallGroup group_of(std::string_view reason) {
  using enum StallGroup;
  constexpr auto groups = std::to_array<std::pair<std::string_view, StallGroup>>({
      {"long_scoreboard", memory},
      {"short_scoreboard", memory},
      {"imc_miss", memory},
      {"drain", memory},
      {"barrier", sync},
      {"membar", sync},
      {"sleeping", sync},
      {"warpgroup_arrive", sync},
      {"selected", issue},
      {"not_selected", issue},
  });
  const auto* found = std::ranges::find_if(groups, [&](const auto& row) { return row.first == reason; });
  return found != groups.end() ? found->second : reason.ends_with("_throttle") ? throttle : execution;
}

/// Gives equal things one index.
template <class Key>
class Indices {
 public:
  template <class Item, class Make>
  std::size_t of(const Key& key, std::vector<Item>& items, const Make& make) {
    const auto [found, is_new] = indices_.try_emplace(key, items.size());
    if (is_new) items.push_back(make());
    return found->second;
  }

 private:
  std::map<Key, std::size_t> indices_;
};

class Builder {
 public:
  Builder(Samples& samples, const backend::SampleRecords& records) : samples_(samples), records_(records) {}

  void add_module(std::uint64_t key, const Sampled& sampled) {
    const auto bytes = records_.modules.find(key);
    std::optional<Cubin> cubin;
    const backend::Status status = backend::guarded([&] {
      if (bytes == records_.modules.end()) backend::fail(ErrorCode::not_found, "CUPTI did not show a module");
      cubin.emplace(bytes->second);
    });
    if (!cubin) {
      note(text::join("some functions have only their offsets, since ", status.failure().message));
      add_bare(sampled);
      return;
    }
    if (!cubin->fault_of_lines().empty()) note("some lines are missing, since " + cubin->fault_of_lines());
    std::map<const Cubin::Function*, std::map<std::uint64_t, const Counts*>> by_function;
    std::set<std::size_t> owners;
    Sampled unknown;
    for (const auto& [place, counts] : sampled) {
      CodeAddress address;
      if (const Cubin::Function* function = cubin->function_at(place->function, place->offset, address)) {
        by_function[function][address.offset] = counts;
        owners.insert(cubin->owner_of(*function).index);
      } else {
        unknown.emplace_back(place, counts);
      }
    }
    if (!unknown.empty()) note("some functions have only their offsets, since their module does not hold them");
    add_bare(unknown);
    const Disassembly code = disassembly_of(bytes->second, owners);
    for (const auto& [function, counts] : by_function) add_function(key, *cubin, *function, counts, code);
  }

  void finish() {
    if (!unlined_.empty()) {
      note(text::join("there are no source locations or PTX for ", unlined_.front(),
                      unlined_.size() > 1 ? text::join(" and ", unlined_.size() - 1, " more") : "",
                      "; compile with ModuleOptions::line_info, gantry compile --line-info or nvcc -lineinfo"));
    }
    const auto stalled = [&](const SampledFunction& function) {
      SampleRow row;
      for (const Instruction& instruction : function.instructions)
        add_counts(row, instruction.counts, samples_.reasons);
      return row.stalled;
    };
    rank(samples_.functions, stalled);
  }

  void note(std::string note) {
    if (std::ranges::count(samples_.notes, note) == 0) samples_.notes.push_back(std::move(note));
  }

 private:
  Disassembly disassembly_of(std::string_view cubin, const std::set<std::size_t>& owners) {
    Disassembly code;
    const backend::Status status = backend::guarded([&] {
      if (records_.disassembler.empty())
        backend::fail(ErrorCode::not_found,
                      "nvdisasm was not found; install the CUDA Toolkit's, or set GANTRY_NVDISASM");
      if (!owners.empty()) code = disassemble(records_.disassembler, cubin, owners);
    });
    if (!status.ok()) note(text::join("there is no SASS, since ", status.failure().message));
    return code;
  }

  /// A kernel's own copy of a function is "$kernel$function".
  std::size_t symbol(std::string_view mangled) {
    if (mangled.starts_with('$')) mangled.remove_prefix(mangled.rfind('$') + 1);
    return symbols_.of(mangled, samples_.symbols,
                       [&] { return Symbol{std::string(mangled), text::demangled(mangled)}; });
  }

  std::optional<std::string> text_of(const std::string& file, std::uint32_t line) {
    const auto [found, is_new] = sources_.try_emplace(file);
    std::string reason;
    // A module may name any path.
    if (std::error_code unknown; is_new && std::filesystem::is_regular_file(file, unknown)) {
      const std::string source = text::clean_source(os::read_file(file, reason).value_or(""));
      for (const std::string_view one : text::lines(source)) found->second.emplace_back(text::trim(one));
    }
    return line != 0 && line <= found->second.size() ? std::optional(found->second[line - 1]) : std::nullopt;
  }

  std::size_t frame(const LineTable& table, std::size_t innermost, std::size_t function) {
    std::vector<const LineTable::Row*> chain;
    for (std::optional row = innermost; row; row = table.rows[*row].caller) chain.push_back(&table.rows[*row]);
    std::optional<std::size_t> outer;
    std::ranges::reverse(chain);
    for (const LineTable::Row* row : chain) {
      const std::string& file = table.files[row->file];
      const std::uint32_t line = row->line;
      const Frame made{outer ? symbol(row->function) : function,
                       locations_.of({file, line}, samples_.locations,
                                     [&] { return SourceLocation{file, line, text_of(file, line)}; }),
                       outer};
      outer = frames_.of({made.symbol, made.location, made.caller}, samples_.frames, [&] { return made; });
    }
    return outer.value_or(0);
  }

  void add_bare(const Sampled& sampled) {
    std::string_view latest;
    for (const auto& [place, counts] : sampled) {
      if (latest.data() == nullptr || latest != place->function)
        samples_.functions.push_back({symbol(place->function)});
      latest = place->function;
      samples_.functions.back().instructions.push_back({.offset = place->offset, .counts = *counts});
    }
  }

  void add_function(std::uint64_t key, const Cubin& cubin, const Cubin::Function& function,
                    const std::map<std::uint64_t, const Counts*>& counts, const Disassembly& code) {
    SampledFunction made{symbol(function.symbol)};
    const Cubin::Function& owner = cubin.owner_of(function);
    if (owner.start != function.start) made.kernel = symbol(owner.symbol);
    const auto sass = code.find(owner.symbol);
    for (CodeAddress at = function.start; at.offset < function.end; at.offset += instruction_bytes) {
      Instruction& instruction = made.instructions.emplace_back(Instruction{at.offset});
      if (const auto found = counts.find(at.offset); found != counts.end()) instruction.counts = *found->second;
      if (sass != code.end() && sass->second.contains(at.offset)) instruction.sass = sass->second.at(at.offset);
      if (const auto row = cubin.source_lines().find(at, function.start.offset))
        instruction.frame = frame(cubin.source_lines(), *row, made.symbol);
      const auto row = cubin.ptx_lines().find(at, function.start.offset);
      if (!row) continue;
      const LineTable::Row& ptx = cubin.ptx_lines().rows[*row];
      instruction.ptx_line = ptx.line;
      made.ptx = ptx_.of({key, ptx.file}, samples_.ptx, [&] { return cubin.ptx(ptx.file); });
    }
    while (made.instructions.back().sass == "NOP" && made.instructions.back().counts.empty())
      made.instructions.pop_back();
    if (cubin.source_lines().rows.empty()) unlined_.push_back(samples_.symbols[made.symbol].name);
    samples_.functions.push_back(std::move(made));
  }

  Samples& samples_;
  const backend::SampleRecords& records_;
  Indices<std::string_view> symbols_;
  Indices<std::pair<std::string, std::uint32_t>> locations_;
  Indices<std::tuple<std::size_t, std::size_t, std::optional<std::size_t>>> frames_;
  Indices<std::pair<std::uint64_t, std::size_t>> ptx_;
  std::map<std::string, std::vector<std::string>> sources_;
  std::vector<std::string> unlined_;
};

}  // namespace

Samples to_samples(const backend::SampleRecords& records, const SampleOptions& options, const std::string& device) {
  Samples samples{device, options.period_log2, records.total, records.dropped};
  for (const std::string& reason : records.reasons) samples.reasons.push_back({reason, group_of(reason)});
  std::map<std::uint64_t, Sampled> by_module;
  for (const auto& [place, counts] : records.counts) by_module[place.module].emplace_back(&place, &counts);
  Builder builder(samples, records);
  if (records.overflowed)
    builder.note("samples were lost uncounted, since the GPU's buffer was full; use a longer period");
  for (const auto& [key, sampled] : by_module) builder.add_module(key, sampled);
  builder.finish();
  return samples;
}

}  // namespace gantry::profiler
