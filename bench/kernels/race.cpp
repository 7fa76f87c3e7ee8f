#include "bench/kernels/race.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace bench {

Seconds Entrant::time(int runs) const {
  const gantry::Event start = stream.device().create_event();
  const gantry::Event end = stream.device().create_event();
  // The first run pays for the GPU's switch from the other backend's context.
  for (int run = -1; run < runs; ++run) {
    if (run == 0) stream.record(start);
    for (const auto& step : steps_) step();
  }
  stream.record(end);
  end.synchronize();
  return Seconds(end.elapsed_since(start)) / runs;
}

Race::Race(std::vector<gantry::Device> devices, const std::filesystem::path& module) : devices_(std::move(devices)) {
  for (const gantry::Device& device : devices_) {
    modules_.push_back(device.load_module(module));
    small_ = small_ || device.properties().kind == gantry::DeviceKind::software;
  }
}

std::vector<Seconds> Race::time(const std::vector<Entrant>& entrants) const {
  std::vector<std::vector<Seconds>> rounds(entrants.size());
  for (int round = 0; round < size(9, 1); ++round) {
    for (std::size_t i = 0; i < entrants.size(); ++i) rounds[i].push_back(entrants[i].time(size(4, 1)));
  }
  std::vector<Seconds> medians(entrants.size());
  std::ranges::transform(rounds, medians.begin(), median);
  return medians;
}

void Race::check(const gantry::Device& device, const Expected& expected, std::size_t at, double result) {
  const double wanted = expected.at(at);
  if (std::abs(result - wanted) <= expected.tolerance * std::max(std::abs(wanted), expected.scale)) return;
  std::ostringstream message;
  message.precision(17);
  message << "result " << at << " on " << device.id() << " is " << result << ", but the CPU's is " << wanted;
  throw std::runtime_error(message.str());
}

std::vector<gantry::Device> beside_cuda(gantry::Device device) {
  for (const gantry::BackendInfo& backend : gantry::backends()) {
    const auto same = std::ranges::find(backend.devices, device.properties().uuid, &gantry::DeviceProperties::uuid);
    if (device.backend() != "vulkan" || backend.name != "cuda" || same == backend.devices.end()) continue;
    const gantry::Device cuda = gantry::open("cuda:" + std::to_string(same - backend.devices.begin()));
    return {device, cuda, cuda};
  }
  return {device};
}

Result result_of(const std::string& work, const std::vector<Seconds>& times, double target) {
  if (times.size() == 1) return {{work}, times[0].count()};
  return {{work, "the same on CUDA", target}, times[0].count(), times[1].count(), times[2] / times[1]};
}

}  // namespace bench
