#include "api/src/staging_plan.hpp"

#include "tests/support/catch.hpp"

using namespace gantry;
using namespace gantry::detail;

TEST_CASE("a staged transfer keeps to the processors allowed, and has the slots that its threads take", "[staging]") {
  const std::size_t processors = GENERATE(as<std::size_t>(), 1, 2, 8, 64);
  const std::size_t largest = GENERATE(as<std::size_t>(), mebibyte, 4 * mebibyte);
  for (std::size_t bytes = mebibyte + 1; bytes < 300 * mebibyte; bytes += bytes / 7) {
    for (const Box& box : {Box{bytes}, Box{1000, divide_up(bytes, 1000)}, Box{bytes / 6 + 1, 2, 3}}) {
      const auto up = StagingPlan::of_upload(box, largest, processors);
      const auto down = StagingPlan::of_download(box, largest, processors);
      for (const StagingPlan& plan : {up, down}) {
        REQUIRE((plan.threads >= 1 && plan.threads <= std::min(processors, plan.chunks.size())));
        REQUIRE(plan.chunks[0].box.volume() <= plan.chunk_bytes);
      }
      REQUIRE((!up.is_pipeline() || up.slots == 2 * up.threads));
      if (down.is_pipeline()) REQUIRE(down.slots == (down.reuses_slots() ? 2 * down.threads : down.chunks.size()));
    }
  }
}

TEST_CASE("a download goes past the cache if threads share it, and demotes its slots only if many do", "[staging]") {
  const auto stores = [](std::size_t bytes, std::size_t processors) {
    return StagingPlan::of_download({bytes}, mebibyte, processors).stores;
  };
  CHECK(stores(2 * mebibyte - 1, 4) == Stores::cached);
  CHECK(stores(2 * mebibyte, 16) == Stores::demoting);
  CHECK(stores(16 * mebibyte, 16) == Stores::demoting);
  CHECK(stores(2 * mebibyte, 4) == Stores::streaming);
  CHECK(stores(64 * mebibyte, 16) == Stores::streaming);
}

TEST_CASE("a middling transfer takes one slot, if there are processors to share its copy", "[staging]") {
  const auto up = [](std::size_t bytes, std::size_t processors) {
    return StagingPlan::of_upload({bytes}, mebibyte, processors);
  };
  CHECK((up(mebibyte, 1).slots == 1 && up(mebibyte, 1).stores == Stores::cached));
  CHECK((up(mebibyte, 16).slots == 1 && up(mebibyte, 16).threads == 8 && up(mebibyte, 16).stores == Stores::streaming));
  CHECK((up(8 * mebibyte, 4).slots == 1 && up(8 * mebibyte + 1, 4).is_pipeline() && up(mebibyte + 1, 2).is_pipeline()));
  CHECK((up(mebibyte - 1, 16).prefers_driver && !up(mebibyte, 16).prefers_driver));
  CHECK((up(2 * mebibyte - 1, 2).prefers_driver && !up(2 * mebibyte, 2).prefers_driver));

  const auto slots_down = [](std::size_t bytes, std::size_t processors) {
    return StagingPlan::of_download({bytes}, 4 * mebibyte, processors).slots;
  };
  CHECK((slots_down(8 * mebibyte, 8) == 1 && slots_down(8 * mebibyte + 1, 8) > 1 && slots_down(8 * mebibyte, 4) > 1));
}
