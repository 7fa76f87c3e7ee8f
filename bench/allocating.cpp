#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "bench/compare.hpp"
#include "bench/groups.hpp"
#include "bench/subject.hpp"

namespace bench {
namespace {

constexpr unsigned allocations_in_round = 1000;
constexpr std::size_t streams = 4;

/// Behind a launch that has not been waited for, as in a real program, so that every release is stream-ordered.
Seconds allocate_and_free(Subject& subject) {
  subject.launch(1);
  const Seconds time = time_of([&] { subject.allocate_and_free(allocations_in_round, std::size_t{4} << 20U); });
  subject.wait();
  return time / allocations_in_round;
}

/// Four streams that hold 64 buffers each. A turn is a launch on the next stream, and then four times a random buffer
/// of a random stream making way for a new one. Sizes are spread evenly over the powers of two from 256 bytes.
class Trace {
 public:
  Trace(const Subjects& subjects, unsigned largest_power) : subjects_(subjects), powers_(8, largest_power) {}

  /// Gives the time for one allocation and one release. The launches are not timed.
  Seconds run(const std::function<void()>& after_turn) {
    constexpr unsigned turns = allocations_in_round / 4;
    Seconds total{};
    subjects_[0]->enter();
    for (unsigned turn = 0; turn < turns; ++turn) {
      subjects_[turn % streams]->launch(1);
      std::array<Buffer, 4> made;
      for (Buffer& buffer : made)
        buffer = {engine_() % held_.size(), static_cast<std::size_t>(std::exp2(powers_(engine_)))};
      total += time_of([&] {
        for (Buffer& buffer : made)
          buffer.start = subjects_[buffer.place % streams]->replace(buffer.place / streams, buffer.bytes);
      });
      for (const Buffer& buffer : made) held_[buffer.place] = buffer;
      after_turn();
    }
    for (const auto& subject : subjects_) subject->wait();
    subjects_[0]->leave();
    check_apart();
    return total / (4 * turns);
  }

 private:
  struct Buffer {
    std::size_t place = 0;
    std::size_t bytes = 0;
    const void* start = nullptr;
  };

  void check_apart() const {
    std::multimap<std::uintptr_t, std::size_t> by_address;
    for (const Buffer& buffer : held_) by_address.emplace(reinterpret_cast<std::uintptr_t>(buffer.start), buffer.bytes);
    std::uintptr_t end = 0;
    for (const auto& [start, bytes] : by_address) {
      if (start < std::exchange(end, start + bytes)) throw std::runtime_error("two allocations overlap");
    }
  }

  const Subjects& subjects_;
  std::mt19937_64 engine_;
  std::uniform_real_distribution<double> powers_;
  std::array<Buffer, streams * Subject::slots> held_{};
};

}  // namespace

Results measure_allocating(gantry::Device device) {
  const Subjects ours = several(streams, [&] { return through_gantry(device); });
  const Subjects raw = several(streams, [&] { return through_cuda_or_hip(device); });
  const std::string call = call_on(device, "cuMemAllocAsync", "hipMallocAsync");
  const int rounds = rounds_on(device, 60);
  Results results{compare({"allocate and free 4 MiB", call, 1.0 / 5}, rounds, *ours[0],
                          raw.empty() ? nullptr : raw[0].get(), allocate_and_free)};

  device.trim();
  device.reset_pool_peaks();
  // Up to 64 MiB, of which 256 take over 1 GiB, where there is room for several times that.
  const unsigned largest_power = is_software(device) || device.memory_info().free_bytes >> 30U < 12 ? 22 : 26;
  Trace our_trace(ours, largest_power);
  Trace raw_trace(raw, largest_power);
  std::size_t most_held = 0;
  const auto note_held = [&] {
    const gantry::PoolStatistics now = device.pool_statistics();
    most_held = std::max(most_held, now.used_bytes + now.pending_bytes);
  };
  for (int round = 0; round <= rounds / 3; ++round) our_trace.run(note_held);
  const gantry::PoolStatistics peaks = device.pool_statistics();
  results.push_back(compare(
      {"allocate and free, mixed sizes, 4 streams", call, 1.0 / 2}, rounds, [&] { return our_trace.run([] {}); },
      raw.empty() ? Round() : [&] { return raw_trace.run([] {}); }));
  const auto reserved_against = [&](const char* baseline, std::size_t bytes, std::optional<double> target) {
    return Result{{"memory reserved for those", baseline, target},
                  static_cast<double>(peaks.peak_reserved_bytes),
                  static_cast<double>(bytes),
                  {},
                  Unit::bytes};
  };
  results.push_back(reserved_against("most in use or pending", most_held, 1.25));
  results.push_back(reserved_against("most in use", peaks.peak_used_bytes, {}));
  return results;
}

}  // namespace bench
