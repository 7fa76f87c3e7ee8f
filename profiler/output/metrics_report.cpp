#include "base/text.hpp"
#include "profiler/output/terminal.hpp"
#include "profiler/output/units.hpp"
#include "profiler/validation.hpp"

namespace gantry::profiler {
namespace {

constexpr std::size_t longest_title = 24;

/// The metrics and the kernel follow these columns. A long label is numbered, and the legend gives it.
std::vector<Column> columns_after(std::vector<Column> columns, const Metrics& metrics) {
  for (std::size_t i = 0; i < metrics.metrics.size(); ++i) {
    const std::string& label = metrics.metrics[i].label;
    columns.push_back({label.size() <= longest_title ? label : text::join('[', i + 1, ']')});
  }
  columns.push_back({"Kernel"});
  return columns;
}

std::vector<Cell> row_after(std::vector<Cell> row, const Metrics& metrics,
                            const std::vector<std::optional<double>>& values, const std::string& kernel) {
  for (std::size_t i = 0; i < values.size(); ++i) row.push_back({{format_value(values[i], metrics.metrics[i].unit)}});
  row.push_back({{kernel}});
  return row;
}

template <class Value>
std::string or_dash(const std::optional<Value>& value) {
  return value ? text::join(*value) : "-";
}

}  // namespace

void print(std::ostream& out, const Metrics& metrics, const MetricsReportOptions& options) {
  const std::vector<KernelMetrics> kernels = summarize(metrics);
  Printer printer(out, options.terminal);
  printer.line(
      text::join(
          "Metrics of ", format_count(metrics.launches.size(), "launch", "launches"), " on ", metrics.device, ", in ",
          format_count(metrics.passes, "pass", "passes"), " each",
          metrics.skipped != 0 ? text::join("; ", format_count(metrics.skipped), " more were not measured") : ""),
      Ink::bold);
  printer.notes(metrics.notes);
  if (kernels.empty()) return;
  printer.line();
  if (options.view == MetricsView::kernels) {
    printer.table(columns_after({{"Share"}, {"Total"}, {"Calls"}}, metrics), kernels.size(), [&](std::size_t index) {
      const KernelMetrics& kernel = kernels[index];
      return row_after(
          cells(Ink::plain, format_share(kernel.share), format_time(kernel.total), format_count(kernel.calls)), metrics,
          kernel.means, kernel.kernel);
    });
  } else {
    printer.table(columns_after({{"Id"}, {"Time"}, {"Grid"}, {"Block"}, {"Registers"}, {"Stream"}}, metrics),
                  metrics.launches.size(), [&](std::size_t index) {
                    const MeasuredLaunch& launch = metrics.launches[index];
                    return row_after(
                        cells(Ink::plain, text::join(launch.id), format_time(launch.duration), or_dash(launch.grid),
                              or_dash(launch.block), or_dash(launch.registers), or_dash(launch.stream)),
                        metrics, launch.values, launch.kernel);
                  });
  }
  printer.line();
  for (std::size_t i = 0; i < metrics.metrics.size(); ++i) {
    const Metric& metric = metrics.metrics[i];
    printer.line(
        text::join('[', i + 1, "] ", metric.label, metric.unit.empty() ? "" : ", in " + metric.unit, ": ", metric.name),
        Ink::faint);
  }
}

}  // namespace gantry::profiler
