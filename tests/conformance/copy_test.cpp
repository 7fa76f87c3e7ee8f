#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <thread>

#include "tests/support/fixture.hpp"

using namespace test;

namespace {

using Bytes = std::vector<std::uint8_t>;

enum class Where { device, pinned, pageable };

/// Bytes in one of the three kinds of memory.
struct Memory {
  Memory(StreamRef on, Where kind, const Bytes& contents) : stream(on), where(kind) {
    if (where == Where::device) on_device = stream.upload(contents);
    if (where == Where::pageable) host = pageable = contents;
    if (where != Where::pinned) return;
    host = pinned = stream.device().allocate_pinned<std::uint8_t>(contents.size());
    std::ranges::copy(contents, host.begin());
  }

  template <class Use>
  void with_part(std::size_t offset, std::size_t size, const Use& use) {
    where == Where::device ? use(on_device.subspan(offset, size)) : use(host.subspan(offset, size));
  }

  /// Waits only where the promise says that a caller must.
  Bytes contents() const {
    if (where == Where::device) return stream.download(on_device);
    if (where == Where::pinned) stream.synchronize();
    return {host.begin(), host.end()};
  }

  StreamRef stream;
  Where where;
  Buffer<std::uint8_t> on_device;
  gantry::PinnedBuffer<std::uint8_t> pinned;
  Bytes pageable;
  std::span<std::uint8_t> host;
};

template <class T>
void check_fill(StreamRef stream, const T& value, std::size_t offset_bytes, std::size_t count) {
  CAPTURE(sizeof(T), offset_bytes, count);
  Bytes expected = noise<std::uint8_t>(offset_bytes + count * sizeof(T) + 9);
  auto buffer = stream.upload(expected);
  stream.fill(buffer.subspan(offset_bytes, count * sizeof(T)).template as<T>(), value);
  for (std::size_t i = 0; i < count; ++i) std::memcpy(&expected[offset_bytes + i * sizeof(T)], &value, sizeof(T));
  CHECK_SAME(stream.download(buffer), expected);
}

}  // namespace

DEVICE_TEST("a copy in any direction, at any offset and size, changes only its target", "[memory]") {
  const Where from_kind = GENERATE(Where::device, Where::pinned, Where::pageable);
  const Where to_kind = GENERATE(Where::device, Where::pinned, Where::pageable);
  struct Case {
    std::size_t from, to, size;
  };
  for (const Case part : std::vector<Case>{{0, 0, 1},
                                           {1, 2, 3},
                                           {3, 0, 4},
                                           {7, 13, 255},
                                           {256, 1, 65537},
                                           {5, 3, mebibyte},
                                           {2, 9, mebibyte + 1},
                                           {1, 6, 5 * mebibyte + 3}}) {
    CAPTURE(from_kind, to_kind, part.from, part.to, part.size);
    const Bytes source = noise<std::uint8_t>(part.size + 300, 1);
    Bytes expected = noise<std::uint8_t>(part.size + 300, 2);
    Memory from(stream, from_kind, source);
    Memory to(stream, to_kind, expected);
    from.with_part(part.from, part.size,
                   [&](auto in) { to.with_part(part.to, part.size, [&](auto out) { stream.copy(in, out); }); });
    std::memcpy(&expected[part.to], &source[part.from], part.size);
    CHECK_SAME(to.contents(), expected);
    CHECK_SAME(from.contents(), source);
  }
}

DEVICE_TEST("a fill at any offset and size leaves its neighbours untouched", "[memory]") {
  for (std::size_t offset = 0; offset < 5; ++offset) {
    for (const std::size_t count : {1U, 2U, 3U, 4U, 5U, 7U, 1001U}) {
      check_fill<std::uint8_t>(stream, 0xA7, offset, count);
      check_fill<std::uint16_t>(stream, 0xBEEF, 2 * offset, count);
      check_fill(stream, 2.5F, 4 * offset, count);
      check_fill(stream, std::array<std::uint8_t, 2>{1, 2}, offset, count);
      check_fill(stream, std::array<std::uint8_t, 4>{1, 2, 3, 4}, offset, count);
    }
  }
}

DEVICE_TEST("a fill takes an element of any size", "[memory]") {
  for (const std::size_t count : {1U, 100U, 100003U}) {
    check_fill(stream, 0.0, 8, count);
    check_fill(stream, -1.0 / 3, 8, count);
    check_fill<std::uint64_t>(stream, 0x0102030401020304, 16, count);
    check_fill(stream, std::array<std::uint8_t, 3>{9, 8, 7}, 1, count);
    check_fill(stream, std::array<float, 3>{1, 2, 3}, 4, count);
  }
  std::array<std::uint8_t, 70001> huge{};
  std::ranges::copy(noise<std::uint8_t>(huge.size()), huge.begin());
  check_fill(stream, huge, 3, 5);
}

DEVICE_TEST("one value can be read back, of any type", "[memory]") {
  struct Point {
    Point(int across, int down) : x(across), y(down) {}
    int x, y;
  };
  const auto points = stream.upload(std::array{Point(1, 2), Point(3, 4), Point(5, 6)});
  CHECK(stream.read(points).x == 1);
  CHECK(stream.read(points, 2).y == 6);
  CHECK(stream.read(points.as<int>(), 3) == 4);
  refused(invalid_argument, [&] { stream.read(points, 3); }, "offset 3", "3 elements");

  auto flags = stream.allocate<bool>(3);
  stream.fill(flags, true);
  stream.fill(flags.subspan(1, 1), false);
  CHECK(stream.download(flags) == std::vector{true, false, true});
}

DEVICE_TEST("empty buffers, slices, fills, copies and grids do nothing", "[memory]") {
  auto empty = stream.allocate<float>(0);
  CHECK(empty);
  CHECK(empty.empty());
  CHECK(empty.device() == device);
  Buffer<float> none;
  auto y = stream.upload(std::vector{1.0F, 2.0F});
  stream.fill(empty, 1.0F);
  stream.fill(none, 1.0F);
  stream.fill(y.subspan(2), 1.0F);
  stream.copy(empty, none);
  stream.copy(std::vector<float>(), empty.subspan(0, 0));
  stream.copy(device.allocate_pinned<float>(0), y.subspan(1, 0));
  CHECK(stream.download(stream.upload(std::vector<float>())).empty());
  CHECK(device.upload(std::vector<float>()).empty());

  const auto saxpy = kernel<Saxpy>("saxpy");
  stream.launch(saxpy, {.grid = 0, .block = 32}, 2, 1.0F, y, y);
  stream.launch(saxpy, {.grid = {1, 0}, .block = 32}, 2, 1.0F, y, y);
  stream.launch(saxpy, gantry::cover(0), 2, 1.0F, y, y);
  stream.launch(saxpy, gantry::cover(1), 0, 1.0F, empty, none);
  CHECK(stream.download(y) == std::vector{1.0F, 2.0F});
}

DEVICE_TEST("a bad copy or view is refused, and changes nothing", "[memory]") {
  const Words original = noise(100);
  auto buffer = stream.upload(original);
  Words host(99);
  refused(invalid_argument, [&] { stream.copy(host, buffer); }, "99", "100");
  refused(invalid_argument, [&] { stream.copy(buffer, host); }, "99", "100");
  refused(invalid_argument, [&] { stream.copy(buffer.subspan(0, 50), buffer.subspan(49, 50)); }, "overlap");
  refused(invalid_argument, [&] { stream.copy(buffer.subspan(1, 50), buffer.subspan(0, 50)); }, "overlap");
  refused(invalid_argument, [&] { buffer.subspan(101); }, "101", "100");
  refused(invalid_argument, [&] { buffer.subspan(50, 51); }, "51", "100");
  refused(invalid_argument, [&] { buffer.subspan(2, SIZE_MAX - 1); });
  refused(invalid_argument, [&] { buffer.subspan(1, 2).as<double>(); }, "alignment 8");
  refused(invalid_argument, [&] { buffer.subspan(0, 3).as<double>(); }, "12 bytes");
  refused(invalid_argument, [&] { stream.fill(gantry::View<int>(device, nullptr, 4), 0); }, "null");
  refused(invalid_argument, [&] { stream.fill(gantry::View(device, buffer.data(), SIZE_MAX / 2), 0); });
  CHECK(stream.download(buffer) == original);

  stream.copy(buffer.subspan(0, 50), gantry::View(device, buffer.data() + 50, 50));
  CHECK(stream.read(buffer, 99) == original[49]);
}

DEVICE_TEST("a pageable source may be overwritten as soon as the copy returns", "[memory]") {
  const std::size_t count = GENERATE(as<std::size_t>{}, 10, 200000, 600000);
  const Words original = noise(count);
  auto buffer = device.allocate<std::uint32_t>(count);
  Words source = noise(count, 2);
  stream.add_callback([] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
  stream.copy(source, buffer);
  source = original;
  CHECK_SAME(stream.download(buffer), noise(count, 2));
}

DEVICE_TEST("copies with pinned memory are asynchronous, and in order", "[memory]") {
  auto first = device.allocate_pinned<int>(1000);
  auto second = device.allocate_pinned<int>(1000);
  auto third = device.allocate_pinned<int>(1000);
  auto buffer = device.allocate<int>(1000);
  for (auto* pinned : {&first, &second, &third}) std::ranges::fill(*pinned, 0);

  Gate gate(stream);
  stream.add_callback([&] { std::ranges::fill(first, 7); });
  stream.copy(first, buffer);
  stream.copy(buffer.subspan(0, 500), std::span(second).subspan(500));
  stream.copy(second, third);
  CHECK(third[999] == 0);
  CHECK(gate.open());
  stream.synchronize();
  CHECK(std::ranges::count(third, 7) == 500);
  CHECK(third[999] == 7);
}

DEVICE_TEST("pageable copies are right on an idle stream and on a busy one, in each range of sizes", "[memory]") {
  const std::size_t count = GENERATE(as<std::size_t>(), 8191, 8192, 100'001, 131'073, 262'144, 262'145, 524'287,
                                     524'288, 2'097'151, 3'500'001, 9'000'001);
  const Words words = noise(count);
  auto buffer = device.allocate<std::uint32_t>(count + 1);
  for (const bool is_busy : {false, true}) {
    Words source = words;
    stream.fill(buffer, 0U);
    if (!is_busy) stream.synchronize();
    stream.copy(source, buffer.subspan(1));
    std::ranges::fill(source, 0);
    Words back(count + 1);
    stream.copy(buffer.subspan(1), std::span(back).subspan(1));
    CHECK_SAME(std::span(back).subspan(1), words);
    CHECK((back[0] == 0 && stream.read(buffer) == 0));
  }
}

DEVICE_TEST("long pinned copies keep their order with kernels, callbacks, events and each other", "[memory]") {
  constexpr std::size_t count = mebibyte;
  const auto blend = kernel<Blend>("blend");
  const Stream other = device.create_stream();
  const gantry::Event done = device.create_event({.timing = GENERATE(false, true)});
  auto in = device.allocate_pinned<std::uint32_t>(count);
  auto out = device.allocate_pinned<std::uint32_t>(count);
  auto again = device.allocate_pinned<std::uint32_t>(count);
  auto from = device.allocate<std::uint32_t>(count);
  auto to = device.allocate<std::uint32_t>(count);
  for (std::uint32_t round = 1; round <= 4; ++round) {
    const Words words = noise(count, round);
    stream.fill(to, 0U);
    stream.copy(words, from);
    launch_blend(stream, blend, to, from, round);
    const Words expected = stream.download(to);

    std::optional<Gate> gate;
    if (round % 2 == 0) gate.emplace(stream);
    stream.add_callback([&] { std::ranges::copy(words, in.begin()); });
    stream.fill(from, 7U);
    stream.fill(to, 0U);
    stream.copy(in, from);
    launch_blend(stream, blend, to, from, round);
    stream.copy(to, out);
    stream.copy(out, from);
    stream.record(done);
    other.wait(done);
    other.copy(from, again);
    bool was_there = false;
    other.add_callback([&] { was_there = std::ranges::equal(again, expected); });
    if (gate) CHECK((!other.query() && !done.query() && gate->open()));
    other.synchronize();
    CHECK((was_there && stream.query()));
  }
}

DEVICE_TEST("large pageable copies from several threads at once arrive whole", "[memory]") {
  std::array<long long, 3> differences{};
  std::vector<std::jthread> threads;
  threads.reserve(differences.size());
  for (std::size_t i = 0; i < differences.size(); ++i) {
    threads.emplace_back([&, i] {
      const Stream own = device.create_stream();
      const StreamRef used = i == 0 ? StreamRef(own) : StreamRef(stream);
      const Words values = noise(18 * mebibyte + 1001 * i, i);
      differences[i] = first_difference(used.download(used.upload(values)), values);
    });
  }
  threads.clear();
  CHECK(differences == std::array<long long, 3>{-1, -1, -1});
}

DEVICE_TEST("a buffer over 4 GiB holds the right data past 2^32, or is refused", "[memory]") {
  constexpr std::size_t boundary = std::size_t{1} << 32U;
  constexpr std::size_t size = boundary + 4096;
  const auto allocate = [&] { return stream.allocate<std::uint8_t>(size); };
  const std::size_t most = device.properties().limits.max_allocation_bytes;
  if (size > most) {
    refused(limit_exceeded, allocate, std::to_string(size), std::to_string(most));
    return;
  }
  auto buffer = allocate();
  const Bytes values = noise<std::uint8_t>(2000);
  stream.fill(buffer, 0x11);
  stream.copy(values, buffer.subspan(boundary - 1000, 2000));
  stream.copy(buffer.subspan(boundary, 1000), buffer.subspan(boundary + 2001, 1000));
  CHECK_SAME(stream.download(buffer.subspan(boundary - 1000, 2000)), values);
  CHECK(stream.read(buffer, boundary + 3000) == values.back());
  CHECK(stream.read(buffer, size - 1) == 0x11);
  CHECK(stream.download(buffer.subspan(0, 4096)) == Bytes(4096, 0x11));

  // The kernel's own offsets pass 2^32: its last thread writes there, and its first reads there.
  const auto words = buffer.as<std::uint32_t>();
  auto other = stream.allocate<std::uint32_t>(words.size());
  stream.fill(other, 0);
  stream.fill(words.subspan(words.size() - 1), 5);
  launch_blend(stream, kernel<Blend>("blend"), other, words, 1);
  CHECK((stream.read(other, 0) == 6 && stream.read(other, other.size() - 1) == 0x11111112));
}
