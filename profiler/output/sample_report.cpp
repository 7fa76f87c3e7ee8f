#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.hpp"
#include "profiler/analysis/ranking.hpp"
#include "profiler/output/listings.hpp"
#include "profiler/output/terminal.hpp"
#include "profiler/output/units.hpp"

namespace gantry::profiler {
namespace {

/// In the order of `StallGroup`.
constexpr std::array group_inks{Ink::red, Ink::yellow, Ink::magenta, Ink::blue, Ink::green};
constexpr std::size_t most_reasons = 2;
/// Beyond the first, a reason is shown if it has this part of a row's samples.
constexpr double least_share = 0.1;

Ink ink_of(StallGroup group) { return group_inks[static_cast<std::size_t>(group)]; }

double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
  return format_fixed(100 * share_of(part, whole), 0) + '%';
}

class Report {
 public:
  Report(std::ostream& out, const Samples& samples, const SampleReportOptions& options)
      : out_(out, options.terminal), samples_(samples), options_(options) {}

  void print() {
    const std::vector<FunctionSummary> functions =
        summarize(samples_, {.flat = options_.view == SampleView::flat, .noise_floor = options_.noise_floor});
    out_.line(text::join(format_count(samples_.total, "sample", "samples"), " on ", samples_.device, ", one every 2^",
                         samples_.period_log2, " cycles; ", format_count(samples_.dropped), " dropped"),
              Ink::bold);
    out_.notes(samples_.notes);
    for (const FunctionSummary& function : functions)
      print_function(samples_.functions[function.function], function.row);
    if (const std::size_t hidden = samples_.functions.size() - functions.size(); hidden != 0) {
      out_.line();
      out_.line(text::join(format_count(hidden, "function is", "functions are"), " under the noise floor."),
                Ink::faint);
    }
    if (samples_.functions.empty()) out_.line("No kernel was sampled; run more work, or use a shorter period.");
  }

 private:
  using Rows = std::vector<std::vector<Cell>>;

  Cell groups_of(const SampleRow& row) const {
    std::vector<std::pair<std::uint64_t, StallGroup>> groups(group_inks.size());
    for (std::size_t i = 0; i < row.counts.size(); ++i) {
      auto& group = groups[static_cast<std::size_t>(samples_.reasons[i].group)];
      group = {group.first + row.counts[i], samples_.reasons[i].group};
    }
    rank(groups, [](const auto& group) { return group.first; });
    Cell cell{
        {text::join(format_count(row.samples, "sample", "samples"), ", ", format_count(row.stalled), " stalled:")}};
    for (const auto& [count, group] : groups) {
      if (count != 0) cell.push_back({text::join(' ', name(group), ' ', percent(count, row.samples)), ink_of(group)});
    }
    return cell;
  }

  /// A reason's colour tells its group, if there is colour.
  Cell reasons_of(const SampleRow& row, std::size_t most) const {
    std::vector<std::size_t> order(row.counts.size());
    std::iota(order.begin(), order.end(), 0);
    rank(order, [&](std::size_t reason) { return row.counts[reason]; });
    Cell cell;
    for (const std::size_t index : order) {
      const std::uint64_t count = row.counts[index];
      if (count == 0 || cell.size() == most || (!cell.empty() && share_of(count, row.samples) < least_share)) break;
      const StallReason& reason = samples_.reasons[index];
      cell.push_back({text::join(cell.empty() ? "" : " ", out_.has_color() ? "" : text::join(name(reason.group), ':'),
                                 reason.name, ' ', percent(count, row.samples)),
                      ink_of(reason.group)});
    }
    return cell;
  }

  /// "kernels.cu:12 in scale(float)", where the function is named if it was inlined.
  std::string place_of(const Frame& frame) const {
    const SourceLocation& location = samples_.locations[frame.location];
    return text::join(location.file.substr(location.file.rfind('/') + 1), ':', location.line,
                      frame.caller ? " in " + samples_.symbols[frame.symbol].name : "");
  }

  void add_rows(Rows& rows, const SampleRow& row, const Cell& label) const {
    std::vector<Cell>& made = rows.emplace_back(
        cells(Ink::plain, format_count(row.samples), format_count(row.stalled), format_count(row.self)));
    made.push_back(reasons_of(row, most_reasons));
    made.push_back(label);
  }

  void add_children(Rows& rows, const SampleRow& parent, std::size_t depth) const {
    for (const SampleRow& row : parent.children) {
      const Frame& frame = samples_.frames[row.frame.value_or(0)];
      std::string source = samples_.locations[frame.location].text.value_or("");
      std::ranges::replace(source, '\t', ' ');
      add_rows(rows, row,
               {{std::string(2 * depth, ' ') + place_of(frame)}, {source.empty() ? "" : "  " + source, Ink::faint}});
      add_children(rows, row, depth + 1);
    }
  }

  void print_locations(const SampleRow& function) {
    Rows rows;
    add_rows(rows, function, {{"the whole function"}});
    add_children(rows, function, 1);
    out_.table({{"Samples"}, {"Stalled"}, {"Self"}, {"Top reasons", false}, {"Location"}}, rows);
  }

  void print_listing(const std::vector<ListedLine>& lines, const char* place, const char* code) {
    Rows rows;
    std::optional<std::size_t> named;
    for (const ListedLine& line : lines) {
      if (options_.locations && line.frame && std::exchange(named, line.frame) != line.frame) {
        std::string comment = "// " + place_of(samples_.frames[*line.frame]);
        for (auto outer = samples_.frames[*line.frame].caller; outer; outer = samples_.frames[*outer].caller)
          comment += ", from " + place_of(samples_.frames[*outer]);
        rows.push_back(cells(Ink::faint, "", "", "", "", comment));
      }
      const bool is_sampled = line.row.samples != 0;
      std::vector<Cell>& made =
          rows.emplace_back(cells(Ink::plain, is_sampled ? format_count(line.row.samples) : "",
                                  is_sampled ? format_count(line.row.stalled) : "", "", line.place, line.text));
      made[2] = reasons_of(line.row, 1);
    }
    out_.table({{"Samples"}, {"Stalled"}, {"Top reason", false}, {place}, {code}}, rows);
  }

  void print_function(const SampledFunction& function, const SampleRow& row) {
    out_.line();
    out_.heading({{samples_.symbols[function.symbol].name, Ink::bold},
                  {function.kernel ? ", called by " + samples_.symbols[*function.kernel].name : ""}});
    out_.line(groups_of(row));
    if (options_.view == SampleView::tree || options_.view == SampleView::flat) {
      print_locations(row);
    } else if (options_.view == SampleView::sass) {
      print_listing(list_sass(samples_, function), "Offset", "SASS");
    } else if (const auto lines = list_ptx(samples_, function, options_.view == SampleView::raw_ptx); !lines.empty()) {
      print_listing(lines, "Line", "PTX");
    } else {
      out_.line("It has no PTX.", Ink::faint);
    }
  }

  Printer out_;
  const Samples& samples_;
  const SampleReportOptions& options_;
};

}  // namespace

void print(std::ostream& out, const Samples& samples, const SampleReportOptions& options) {
  Report(out, samples, options).print();
}

}  // namespace gantry::profiler
