#include <algorithm>
#include <numeric>

#include "bench/compare.hpp"
#include "bench/groups.hpp"
#include "bench/pattern.hpp"
#include "bench/subject.hpp"

namespace bench {
namespace {

constexpr unsigned waits_in_round = 51;

Seconds launch_and_wait(BasicSubject& subject) {
  // Steps that add nothing would leave a state of 0 as it is.
  subject.launch(2);
  subject.wait();
  const Seconds time = typical_time_of(waits_in_round, [&] {
    subject.launch(1);
    subject.wait();
  });
  std::uint32_t expected = after_steps(0, 2);
  for (unsigned i = 0; i < waits_in_round; ++i) expected = after_steps(expected, 1);
  if (subject.take_state().back() != expected) throw std::runtime_error("launches with waits gave a wrong result");
  return time;
}

Seconds record_and_wait(Subject& subject) {
  const Seconds time = typical_time_of(waits_in_round, [&] {
    subject.launch(2);
    subject.record_and_wait(false);
  });
  expect_chain(subject, 2, waits_in_round);
  return time;
}

Round small_copies(Subject* subject, Way way) {
  if (subject == nullptr) return nullptr;
  return [subject, way, words = subject->pinned(), first = std::uint64_t{0}]() mutable {
    const auto copy = [subject](Way to) {
      subject->copy_pinned(to, page_words);
      subject->wait();
    };
    subject->enter();
    std::iota(words.begin(), words.end(), ++first);
    if (way == Way::down) copy(Way::up);
    const Seconds time = typical_time_of(waits_in_round, [&] { copy(way); });
    std::ranges::fill(words, 0);
    copy(Way::down);
    subject->leave();
    if (words.back() != first + page_words - 1) throw std::runtime_error("a small copy gave a wrong result");
    return time;
  };
}

}  // namespace

Results measure_waiting(gantry::Device device) {
  const bool vulkan = device.backend() == "vulkan";
  const auto level = target_if(device.backend() == "cuda", 1.05);
  const int rounds = rounds_on(device, 60);
  const auto ours = through_gantry(device);
  const Goal launching =
      vulkan ? Goal{"launch and wait", "raw Vulkan, spinning", 1.15}
             : Goal{"launch and wait", call_on(device, "cuStreamSynchronize", "hipStreamSynchronize"), level};
  Results results{compare<BasicSubject>(launching, rounds, *ours, through_own_api(device).get(), launch_and_wait)};
  if (vulkan) return results;

  const auto raw = through_cuda_or_hip(device);
  const std::string waits = call_on(device, "cuEventSynchronize", "hipEventSynchronize");
  results.push_back(
      compare({"2 launches, an event and its wait", waits, level}, rounds, *ours, raw.get(), record_and_wait));
  for (const bool with_timing : {true, false}) {
    const Goal goal{with_timing ? "an event and its wait" : "the same without timing", waits, level};
    results.push_back(compare(goal, rounds, *ours, raw.get(), [&](Subject& subject) {
      return typical_time_of(waits_in_round, [&] { subject.record_and_wait(with_timing); });
    }));
  }
  for (Subject* subject : {ours.get(), raw.get()}) {
    if (subject != nullptr) subject->make_buffers(page_words, page_words);
  }
  for (const Way way : {Way::up, Way::down}) {
    const Goal goal{"pinned " + name_of(way) + ", 4 KiB", call_on(device, "cuMemcpyAsync", "hipMemcpyAsync"), level};
    results.push_back(compare(goal, rounds, small_copies(ours.get(), way), small_copies(raw.get(), way)));
  }
  return results;
}

}  // namespace bench
