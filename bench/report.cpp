#include "bench/report.hpp"

#include <cstdio>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

void print_figure(double value, Unit unit) {
  if (unit == Unit::bytes) {
    std::printf("%8.0f MiB", value / 0x1p20);
  } else if (value < 1e-3) {
    std::printf("%9.3f us", value * 1e6);
  } else {
    std::printf("%9.3f ms", value * 1e3);
  }
}

void print_row(const std::string& device, const Result& result) {
  const auto& [work, baseline, target] = result.goal;
  std::printf("%-10s%-42s", device.c_str(), work.c_str());
  print_figure(result.value, result.unit);
  if (result.baseline) {
    const double ratio = result.value / *result.baseline;
    print_figure(*result.baseline, result.unit);
    std::printf("  %-23s%6.3f", baseline.c_str(), ratio);
    result.noise ? std::printf("%7.3f", *result.noise) : std::printf("%7s", "");
    if (target) std::printf("  %.3f %s", *target, ratio <= *target ? "met" : "MISSED");
  }
  std::printf("\n");
  std::fflush(stdout);
}

Json or_null(const std::optional<double>& value, double scale = 1) { return value ? Json(*value * scale) : Json(); }

}  // namespace

Report::Report(bool json, std::span<const gantry::Device> devices)
    : json_(json), all_{{"devices", Json::array()}, {"results", Json::array()}} {
  for (const gantry::Device& device : devices) {
    const gantry::DeviceProperties& properties = device.properties();
    all_["devices"].push_back({{"id", device.id()}, {"name", properties.name}, {"driver", properties.driver}});
    if (!json_) std::printf("%-10s%s; %s\n", device.id().c_str(), properties.name.c_str(), properties.driver.c_str());
  }
  if (json_) return;
  std::printf("\n%-10s%-42s%12s%12s  %-23s%6s%7s  %s\n", "device", "median of", "Gantry", "baseline", "", "ratio",
              "noise", "target");
}

void Report::add(gantry::Device device, const char* group, const Results& results) {
  for (const Result& result : results) {
    if (!json_) print_row(device.id(), result);
    const bool is_time = result.unit == Unit::seconds;
    const double scale = is_time ? 1e9 : 1;
    all_["results"].push_back({{"device", device.id()},
                               {"group", group},
                               {"work", result.goal.work},
                               {"unit", is_time ? "nanoseconds" : "bytes"},
                               {"value", result.value * scale},
                               {"baseline", result.baseline ? Json(result.goal.baseline) : Json()},
                               {"baseline_value", or_null(result.baseline, scale)},
                               {"ratio", result.baseline ? Json(result.value / *result.baseline) : Json()},
                               {"noise_ratio", or_null(result.noise)},
                               {"target_ratio", or_null(result.goal.target)}});
  }
}

void Report::finish() const {
  if (json_) std::puts(all_.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace bench
