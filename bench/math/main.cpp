#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

#include "bench/files.hpp"
#include "bench/kernels/race.hpp"
#include "bench/math/functions.hpp"

namespace {

using Json = nlohmann::ordered_json;

/// The most that a function of the library may take of CUDA's time.
constexpr double target = 1.5;

struct Function {
  std::string name;
  double (*reference)(double, double);
  double low;
  double high;
};

#define ROW(name, expression, reference, low, high) \
  Function{#name, [](double a, [[maybe_unused]] double b) { return reference; }, low, high},

template <class T>
std::vector<T> uniform(std::size_t count, double low, double high, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(std::uniform_real_distribution(low, high)(engine));
  return values;
}

template <class T>
Json measure(const bench::Race& race, const Function& function, double tolerance) {
  const std::string type = sizeof(T) == 4 ? "float" : "double";
  const std::size_t threads = race.size(1U << 20U, 256U);
  const int turns = race.size(256, 4);
  const std::vector<T> as = uniform<T>(threads, function.low, function.high, 1);
  const std::vector<T> bs = uniform<T>(threads, 0.5, 4, 2);
  const auto sum_at = [&](std::size_t i) {
    double sum = 0;
    T a = as[i];
    T b = bs[i];
    for (int turn = 0; turn < turns; ++turn, a += drift, b += drift) sum += function.reference(a, b);
    return sum;
  };
  try {
    const std::vector<bench::Seconds> times = race.run<T>(
        {threads, sum_at, tolerance, static_cast<double>(turns), 1021}, [&](bench::Entrant& on, gantry::View<T> out) {
          on.launch("time_" + function.name, {.grid = threads / 256, .block = 256}, out, on.upload(as), on.upload(bs),
                    turns);
        });
    Json row{{"function", function.name}, {"type", type}, {"calls", threads * static_cast<std::size_t>(turns)}};
    for (const bench::Seconds time : times) row["nanoseconds"].push_back(time.count() * 1e9);
    row["ratio"] = times.back() / times.front();
    return row;
  } catch (const std::exception& error) {
    throw std::runtime_error(type + ' ' + function.name + ": " + error.what());
  }
}

void print_table(const Json& report) {
  for (const Json& device : report["devices"])
    std::printf("%-10s%s\n", device.value("id", "").c_str(), device.value("name", "").c_str());
  std::printf("\n%-20s", "median of");
  for (const Json& device : report["devices"]) std::printf("%13s", device.value("id", "").c_str());
  std::printf("%7s  target\n", "ratio");
  for (const Json& row : report["results"]) {
    std::printf("%-7s%-13s", row.value("type", "").c_str(), row.value("function", "").c_str());
    for (const Json& time : row["nanoseconds"]) std::printf("%10.3f ms", time.get<double>() / 1e6);
    const double ratio = row.value("ratio", 0.0);
    std::printf("%7.2f", ratio);
    if (row.contains("target_ratio")) std::printf("  %.2f %s", target, ratio <= target ? "met" : "MISSED");
    std::printf("\n");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<Function> functions{BENCH_FUNCTIONS(ROW)};
  const std::vector<Function> intrinsics{BENCH_INTRINSICS(ROW)};
  std::vector<std::string> names;
  for (const auto* table : {&functions, &intrinsics}) {
    for (const Function& function : *table) names.push_back(function.name);
  }

  CLI::App app("Times the math functions on several devices, and checks their results", "gantry-bench-math");
  std::vector<std::string> selectors{""};
  std::vector<std::string> chosen = names;
  bool json = false;
  app.add_option("devices", selectors, "Such as cuda vulkan; a ratio is the last one's time over the first's");
  app.add_option("--only", chosen, "These functions")->delimiter(',')->check(CLI::IsMember(names));
  app.add_flag("--json", json, "Print JSON");
  CLI11_PARSE(app, argc, argv);

  Json report;
  std::vector<gantry::Device> devices;
  for (const std::string& selector : selectors) {
    const gantry::Device& device = devices.emplace_back(gantry::open(selector));
    report["devices"].push_back({{"id", device.id()}, {"name", device.properties().name}});
  }
  const bench::Race race(devices, bench::own_file("math.gantry"));
  const bool against_cuda = devices.size() > 1 && devices.front().backend() == "cuda";
  const auto add = [&](const std::vector<Function>& table, const auto& measure_one, double tolerance, bool has_target) {
    for (const Function& function : table) {
      if (std::ranges::count(chosen, function.name) == 0) continue;
      report["results"].push_back(measure_one(race, function, tolerance));
      if (has_target) report["results"].back()["target_ratio"] = target;
    }
  };
  add(functions, measure<float>, 2e-5, against_cuda);
  add(functions, measure<double>, 1e-13, against_cuda);
  add(intrinsics, measure<float>, 1e-3, false);
  if (json) {
    std::puts(report.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
  } else {
    print_table(report);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-bench-math: %s\n", error.what());
  return 1;
}
