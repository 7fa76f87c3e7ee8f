#include <algorithm>
#include <future>

#include <gantry/cuda.hpp>

#include "tests/support/fixture.hpp"

using namespace test;
using gantry::AddressRange;
using gantry::PhysicalMemory;

namespace {

struct Paged : Fixture {
  bool lacks_it() {
    if (lacks(Feature::virtual_memory, [&] { device.reserve_addresses(1); })) return true;
    page = device.mapping_granularity();
    words = page / 4;
    return false;
  }

  std::size_t page = 0;
  std::size_t words = 0;
};

}  // namespace

#define PAGED_TEST(name) TEST_CASE_METHOD(Paged, name, "[virtual]")

PAGED_TEST("an array grows in place, and kernels, copies and fills run across its parts") {
  if (lacks_it()) return;
  const AddressRange range = device.reserve_addresses(1024 * mebibyte);
  CHECK((range.size_bytes() == 1024 * mebibyte && range.device() == device && range.view<int>().empty()));
  range.map(0, device.allocate_physical(1));
  const auto before = range.view<std::uint32_t>();
  Words expected = noise(3 * words);
  stream.copy(std::span(expected).first(words), before);

  range.map(page, device.allocate_physical(page + 1));
  const auto all = range.view<std::uint32_t>();
  REQUIRE((all.size() == 3 * words && all.data() == before.data()));
  stream.copy(std::span(expected).subspan(words), all.subspan(words));
  const auto added = stream.upload(noise(3 * words, 2));
  launch_blend(stream, kernel<Blend>("blend"), all, added, 1);
  blend_on_cpu(expected, noise(3 * words, 2), 1);
  stream.fill(range.view<std::uint32_t>(page - 8, 5), 9);
  std::fill_n(&expected[words - 2], 5, 9);
  CHECK_SAME(stream.download(all), expected);
}

PAGED_TEST("a copy of any length runs across mappings, to and from each kind of memory") {
  if (lacks_it()) return;
  const AddressRange range = device.reserve_addresses(3 * page);
  for (std::size_t i = 0; i < 3; ++i) range.map(i * page, device.allocate_physical(page));
  for (const std::size_t count : {std::size_t{2}, words / 16, 2 * words}) {
    CAPTURE(count);
    const auto across = range.view<std::uint32_t>(page - 4, count);
    const auto there_and_back = [&](auto&& other, std::uint32_t seed) {
      const Words expected = noise(count, seed);
      stream.copy(expected, other);
      stream.copy(other, across);
      stream.copy(Words(count), other);
      stream.copy(across, other);
      Words back(count);
      stream.copy(other, back);
      CHECK_SAME(back, expected);
    };
    there_and_back(Words(count), 1);
    there_and_back(device.allocate_pinned<std::uint32_t>(count), 2);
    there_and_back(device.allocate<std::uint32_t>(count), 3);

    auto target = device.allocate<std::uint32_t>(count);
    stream.launch(device.capture([&](StreamRef on) { on.copy(across, target); }).instantiate());
    CHECK_SAME(stream.download(target), noise(count, 3));
  }
}

PAGED_TEST("memory that is mapped twice is a ring, and keeps its contents while it is not mapped") {
  if (lacks_it()) return;
  const PhysicalMemory memory = device.allocate_physical(page);
  CHECK((memory.size_bytes() == page && memory.device() == device));
  const AddressRange ring = device.reserve_addresses(2 * page);
  ring.map(0, memory);
  ring.map(page, memory);
  Words expected = noise(words);
  stream.copy(expected, ring.view<std::uint32_t>(page / 2, words));
  std::ranges::rotate(expected, expected.begin() + static_cast<std::ptrdiff_t>(words / 2));
  CHECK_SAME(stream.download(ring.view<std::uint32_t>(0, words)), expected);

  ring.unmap(0);
  ring.unmap(page);
  ring.map(0, device.allocate_physical(page));
  stream.fill(ring.view<int>(), 0);
  const AddressRange elsewhere = device.reserve_addresses(page);
  elsewhere.map(0, memory, {.read_only = true});
  CHECK_SAME(stream.download(elsewhere.view<std::uint32_t>()), expected);
  if (device.backend() != "cuda") return;
  // CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, which has a bit for reading and one for writing.
  const auto access_to = [&](const AddressRange& range) {
    return gantry::cuda::pointer_attribute<int>(device, range.view<int>().data(), 16);
  };
  CHECK((access_to(elsewhere) == 1 && access_to(ring) == 3));
}

PAGED_TEST("mapping and unmapping leave another thread's capture valid") {
  if (lacks_it()) return;
  auto value = device.upload(std::vector{0});
  const gantry::Graph graph = device.capture([&](StreamRef on) {
    on.fill(value, 4);
    std::async(std::launch::async, [&] {
      const AddressRange range = device.reserve_addresses(page);
      range.map(0, device.allocate_physical(page));
      range.unmap(0);
    }).get();
  });
  stream.launch(graph.instantiate());
  CHECK(stream.read(value) == 4);
}

PAGED_TEST("unmapping waits for pending work") {
  if (lacks_it()) return;
  const AddressRange range = device.reserve_addresses(page);
  const PhysicalMemory memory = device.allocate_physical(page);
  range.map(0, memory);
  Gate gate(stream);
  stream.fill(range.view<int>(), 5);
  auto unmapped = std::async(std::launch::async, [&] { range.unmap(0); });
  CHECK(unmapped.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  CHECK(gate.open());
  unmapped.get();
  range.map(0, memory);
  CHECK(stream.read(range.view<int>(), words - 1) == 5);
}

PAGED_TEST("a range that is destroyed lasts for pending work, and for a graph") {
  if (lacks_it()) return;
  auto seen = device.allocate_pinned<std::uint32_t>(2);
  AddressRange range = device.reserve_addresses(page);
  AddressRange replayed = device.reserve_addresses(page);
  range.map(0, device.allocate_physical(page));
  replayed.map(0, device.allocate_physical(page));
  const auto use = [&](StreamRef on, const AddressRange& used, unsigned index) {
    on.fill(used.view<std::uint32_t>(), index + 5);
    on.copy(used.view<std::uint32_t>(page - 4), std::span(seen).subspan(index, 1));
  };
  const gantry::GraphExec graph = device
                                      .capture([&](StreamRef on) {
                                        use(on, replayed, 1);
                                        refused(capture_failed, [&] { replayed.unmap(0); });
                                      })
                                      .instantiate();
  Gate gate(stream);
  use(stream, range, 0);
  range = {};
  replayed = {};
  CHECK(gate.open());
  device.synchronize();
  device.trim();
  stream.launch(graph);
  stream.synchronize();
  CHECK((seen[0] == 5 && seen[1] == 6));
}

PAGED_TEST("physical memory goes back to the driver with its last mapping") {
  if (lacks_it()) return;
  // Together they are more than the device has.
  const std::size_t bytes =
      std::min(device.properties().limits.max_allocation_bytes, device.memory_info().free_bytes) / 8;
  for (std::size_t total = 0; total <= device.properties().memory_bytes; total += bytes) {
    const PhysicalMemory memory = device.allocate_physical(bytes);
    const AddressRange range = device.reserve_addresses(bytes);
    REQUIRE_NOTHROW(range.map(0, memory));
  }
}

PAGED_TEST("a mapping or a view that does not fit is refused, and changes nothing") {
  if (lacks_it()) return;
  const AddressRange range = device.reserve_addresses(5 * page - 1);
  const PhysicalMemory two = device.allocate_physical(2 * page);
  range.map(page, two);
  stream.fill(range.view<int>(page), 3);
  refused(invalid_argument, [&] { range.map(3 * page + 256, two); }, "multiple of " + std::to_string(page));
  refused(invalid_argument, [&] { range.map(4 * page, two); }, "runs past");
  refused(invalid_argument, [&] { range.map(0 - page, two); }, "runs past");
  for (const std::size_t offset : {std::size_t{0}, page, 2 * page})
    refused(invalid_argument, [&] { range.map(offset, two); }, "overlaps");
  refused(invalid_argument, [&] { range.map(0, {}); }, "physical memory is empty");
  refused(invalid_argument, [&] { range.map(0, wrapped_device().allocate_physical(1)); }, "belongs to faulty");
  refused(invalid_argument, [&] { range.unmap(2 * page); }, "no mapping starts");
  refused(invalid_argument, [&] { range.view<int>(0, 1); }, "only 0 bytes are mapped");
  refused(invalid_argument, [&] { range.view<int>(page, 2 * words + 1); }, "are mapped");
  refused(invalid_argument, [&] { range.view<int>(page, SIZE_MAX / 2); }, "are mapped");
  refused(invalid_argument, [&] { range.view<int>(6 * page); }, "past the range");
  refused(invalid_argument, [&] { range.view<int>(page + 1, 1); }, "align");
  refused(invalid_argument, [&] { AddressRange().view<int>(); }, "address range is empty");
  refused(limit_exceeded, [&] { device.reserve_addresses(SIZE_MAX); });
  refused(limit_exceeded, [&] { device.allocate_physical(SIZE_MAX); });
  range.map(0, device.allocate_physical(0));
  CHECK(device.reserve_addresses(0).view<int>().empty());
  CHECK(stream.download(range.view<int>(page)) == std::vector(2 * words, 3));
}
