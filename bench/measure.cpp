#include "bench/measure.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <random>
#include <stdexcept>

#include "bench/borrowing.hpp"
#include "bench/loading.hpp"
#include "bench/resampling.hpp"
#include "bench/subject.hpp"
#include "bench/tracing.hpp"
#include "bench/updating.hpp"

namespace bench {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
/// Fewer than fill the driver's queue, so that enqueueing never waits for the device.
constexpr unsigned launches_in_burst = 200;
constexpr unsigned waits_in_round = 51;
constexpr unsigned allocations_in_round = 1000;

template <class Side = Subject>
struct Work {
  std::string name;
  std::string baseline;
  int rounds;
  /// One round; returns the time for one operation.
  std::function<Seconds(Side&)> round;
  std::optional<double> target{};
};

void expect_chain(Replayer& subject, unsigned launches, unsigned times = 1) {
  std::uint32_t expected = 0;
  for (unsigned i = 0; i < launches * times; ++i) expected = expected * step_factor + i % launches;
  if (subject.take_state() != std::vector(step_threads, expected))
    throw std::runtime_error("a chain of launches gave a wrong result");
}

Seconds enqueue(Subject& subject) {
  const Seconds time = time_of([&] { subject.launch(launches_in_burst); });
  expect_chain(subject, launches_in_burst);
  return time / launches_in_burst;
}

/// The median of many, since the first pays for the GPU's switch from the other side's context.
Seconds launch_and_wait(Subject& subject) {
  std::vector<Seconds> times(waits_in_round);
  for (Seconds& time : times) {
    time = time_of([&] {
      subject.launch(1);
      subject.wait();
    });
  }
  return median(std::move(times));
}

Seconds chain(Subject& subject, unsigned launches) {
  const Seconds time = time_of([&] {
    subject.launch(launches);
    subject.wait();
  });
  expect_chain(subject, launches);
  return time / launches;
}

Seconds replay(Replayer& subject, unsigned times) {
  const Seconds time = time_of([&] {
    subject.replay(times);
    subject.wait();
  });
  expect_chain(subject, graph_nodes, times);
  return time / graph_nodes / times;
}

/// Behind a launch that has not been waited for, as in a real program, so that every release is stream-ordered.
Seconds allocate_and_free(Subject& subject) {
  subject.launch(1);
  const Seconds time = time_of([&] { subject.allocate_and_free(allocations_in_round, 4 * mebibyte); });
  subject.wait();
  return time / allocations_in_round;
}

template <class Side>
Result compare(const Work<Side>& work, const std::string& device, Subject& ours, std::type_identity_t<Side>* raw) {
  const std::array<Side*, 2> subjects{&ours, raw};
  std::array<std::vector<Seconds>, 2> times;
  for (int round = -1 - work.rounds / 10; round < work.rounds; ++round) {
    for (const int turn : {0, 1}) {
      // Each side goes first in every other round. Those below 0 only warm up.
      const std::size_t side = (round + turn) % 2 == 0 ? 0 : 1;
      if (subjects[side] == nullptr) continue;
      const Seconds time = work.round(*subjects[side]);
      if (round >= 0) times[side].push_back(time);
    }
  }
  if (raw == nullptr) return {device, work.name, median(times[0])};
  return {device, work.name, median(times[0]), median(times[1]), work.baseline, work.target};
}

}  // namespace

std::vector<Result> measure(gantry::Device device) {
  const bool software = device.properties().kind == gantry::DeviceKind::software;
  const bool cuda = device.backend() == "cuda";
  const bool hip = device.backend() == "hip";
  const auto target_if = [](bool applies, double ratio) { return applies ? std::optional(ratio) : std::nullopt; };
  const int scale = software ? 20 : 1;
  const unsigned chain_length = software ? 1000 : 10000;
  const std::size_t mebibytes =
      std::min<std::size_t>(software ? 64 : 1024, device.memory_info().free_bytes / 4 / mebibyte);

  std::vector<std::uint64_t> source(mebibytes * mebibyte / sizeof(std::uint64_t));
  std::ranges::generate(source, std::mt19937_64());
  std::vector<std::uint64_t> copy(source.size());
  const auto upload = [&](Subject& subject) { return time_of([&] { subject.upload(source); }); };
  const auto download = [&](Subject& subject) {
    std::ranges::fill(copy, 1);
    const Seconds time = time_of([&] { subject.download(copy); });
    if (copy != source) throw std::runtime_error("a download differs from what was uploaded");
    return time;
  };

  const std::string size = std::to_string(mebibytes) + " MiB";
  const std::string launch = hip ? "hipModuleLaunchKernel" : "cuLaunchKernel";
  const std::string transfer = hip ? "hipMemcpy" : "cudaMemcpy";
  const std::vector<Work<>> all{
      {"enqueue a launch", launch, 1001 / scale, enqueue, target_if(cuda || hip, 1.05)},
      {"chain of launches, each", launch, 31 / scale + 2,
       [&](Subject& subject) { return chain(subject, chain_length); }, target_if(!cuda && !hip, 1.0)},
      {"launch and wait", hip ? "hipStreamSynchronize" : "cuStreamSynchronize", 101 / scale, launch_and_wait},
      {"allocate and free 4 MiB", hip ? "hipMallocAsync" : "cuMemAllocAsync", 201 / scale, allocate_and_free, 1.0 / 3},
      {"pageable upload, " + size, transfer, 9, upload, 1.0 / 4},
      {"pageable download, " + size, transfer, 5, download},
  };

  const auto ours = through_gantry(device, source.size());
  const auto raw =
      hip ? through_raw_hip(device, source.size()) : through_raw_cuda(device.properties().uuid, source.size());
  if (cuda && !raw) throw std::runtime_error("the CUDA runtime does not start, so there is no baseline");
  if (raw) raw->take_state();
  std::vector<Result> results;
  results.reserve(all.size());
  for (const Work<>& work : all) results.push_back(compare(work, device.id(), *ours, raw.get()));

  const auto raw_vulkan = cuda || hip ? nullptr : through_raw_vulkan(device.properties().uuid);
  Replayer* const raw_replayer = raw_vulkan ? raw_vulkan.get() : raw.get();
  for (Replayer* side : {static_cast<Replayer*>(ours.get()), raw_replayer}) side->take_state();
  const Work<Replayer> replaying{"graph replay, each node",
                                 cuda  ? "cuGraphLaunch"
                                 : hip ? "hipGraphLaunch"
                                       : "one command buffer",
                                 31 / scale + 2, [&](Replayer& side) { return replay(side, software ? 1 : 10); },
                                 target_if(!hip, cuda ? 1.02 : 1.1)};
  results.push_back(compare(replaying, device.id(), *ours, raw_replayer));
  if (cuda || hip) results.push_back(measure_borrowing(device));
  for (const Result& result : measure_updating(device)) results.push_back(result);
  if (device.supports(gantry::Feature::textures)) results.push_back(measure_resampling(device));
  for (const Result& result : measure_loading(device)) results.push_back(result);
  for (const Result& result : measure_tracing(device)) results.push_back(result);
  return results;
}

}  // namespace bench
