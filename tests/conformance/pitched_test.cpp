#include <array>
#include <cstring>
#include <thread>

#include "tests/support/fixture.hpp"

using namespace test;
using gantry::Extent;
using gantry::MemoryKind;
using gantry::pitched;
using gantry::Pitches;
using gantry::Position;

namespace {

using Bytes = std::vector<std::uint8_t>;

enum class Where { device, unified, mapped, pinned, pageable };

/// A part of an array of bytes.
struct Layout {
  Extent whole;
  Pitches pitches;
  Position first;

  std::size_t bytes() const { return pitches.slice_bytes * whole.depth; }
  std::size_t row(std::size_t y, std::size_t z) const {
    return (first.z + z) * pitches.slice_bytes + (first.y + y) * pitches.row_bytes + first.x;
  }
};

struct Case {
  Layout from;
  Layout to;
  Extent part;

  Bytes result(const Bytes& source, Bytes target) const {
    for (std::size_t z = 0; z < part.depth; ++z) {
      for (std::size_t y = 0; y < part.height; ++y)
        std::memcpy(&target[to.row(y, z)], &source[from.row(y, z)], part.width);
    }
    return target;
  }
};

const std::vector<Case> small_cases{
    {{{40, 30, 20}, {48, 1440}, {3, 5, 7}}, {{37, 11, 9}, {256, 3328}, {1, 2, 0}}, {33, 7, 9}},
    // One row, one column, and one row of each slice.
    {{{40, 30}, {40, 1200}, {1, 29}}, {{50, 2}, {51, 102}, {9, 1}}, {39}},
    {{{9, 700}, {9, 6300}, {8}}, {{1, 700}, {1, 700}, {}}, {1, 700}},
    {{{9, 5, 6}, {9, 45}, {0, 4}}, {{9, 1, 6}, {13, 13}, {}}, {9, 1, 6}},
    // Slices that are no whole number of rows apart, and slices of rows without gaps.
    {{{5, 4, 3}, {7, 31}, {}}, {{6, 4, 4}, {6, 25}, {1, 0, 1}}, {5, 4, 3}},
    {{{8, 4, 3}, {8, 40}, {}}, {{8, 4, 3}, {8, 32}, {}}, {8, 4, 3}},
};

/// Staged in chunks of parts of rows, of rows, and of slices.
const std::vector<Case> large_cases{
    {{{600001, 3}, {600010, 1800030}, {}}, {{600002, 3}, {600003, 1800009}, {1}}, {600001, 3}},
    {{{2000, 330, 2}, {2003, 660990}, {}}, {{2001, 331, 2}, {2048, 677888}, {1, 1}}, {2000, 330, 2}},
    {{{1500, 20, 50}, {1500, 31500}, {}}, {{1501, 20, 50}, {1501, 30020}, {1}}, {1500, 20, 50}},
};

struct Memory {
  Memory(StreamRef on, Where kind, const Bytes& contents) : stream(on), where(kind), pageable(contents) {
    if (where == Where::pageable) return;
    const bool is_pinned = where == Where::mapped || where == Where::pinned;
    buffer = stream.device().upload(contents, {.kind = is_pinned                 ? MemoryKind::pinned
                                                       : where == Where::unified ? MemoryKind::unified
                                                                                 : MemoryKind::device});
  }

  template <class Use>
  void with_part(const Layout& layout, const Extent& part, const Use& use) {
    const auto cut = [&](auto&& all) { use(pitched(all, layout.whole, layout.pitches).box(layout.first, part)); };
    where == Where::pageable ? cut(std::span(pageable)) : where == Where::pinned ? cut(buffer.host()) : cut(buffer);
  }

  /// Waits only where the promise says that a caller must.
  Bytes contents() const { return where == Where::pageable ? pageable : stream.download(buffer); }

  StreamRef stream;
  Where where;
  Bytes pageable;
  Buffer<std::uint8_t> buffer;
};

void check_copy(StreamRef stream, Where from_kind, Where to_kind, const Case& one) {
  CAPTURE(from_kind, to_kind, one.part.width, one.part.height, one.part.depth);
  const Bytes source = noise<std::uint8_t>(one.from.bytes(), 1);
  const Bytes target = noise<std::uint8_t>(one.to.bytes(), 2);
  Memory from(stream, from_kind, source);
  Memory to(stream, to_kind, target);
  from.with_part(one.from, one.part,
                 [&](auto read) { to.with_part(one.to, one.part, [&](auto written) { stream.copy(read, written); }); });
  CHECK_SAME(to.contents(), one.result(source, target));
  CHECK_SAME(from.contents(), source);
}

template <class T>
void check_fill(StreamRef stream, MemoryKind kind, const T& value, const Extent& part, std::size_t row_gap) {
  CAPTURE(kind, sizeof(T), part.width, part.height, part.depth, row_gap);
  const Extent whole{part.width + 2, part.height + 1, part.depth + 1};
  const std::size_t row = whole.width * sizeof(T) + row_gap * alignof(T);
  const Layout layout{whole, {row, row * whole.height + alignof(T)}, {sizeof(T), 1, 1}};
  Bytes expected = noise<std::uint8_t>((layout.bytes() / sizeof(T) + 1) * sizeof(T));
  auto buffer = stream.upload(expected, {.kind = kind});
  stream.fill(pitched(buffer.as<T>(), whole, layout.pitches).box({1, 1, 1}, part), value);
  for (std::size_t i = 0; i < part.width * part.height * part.depth; ++i) {
    const std::size_t line = i / part.width;
    std::memcpy(&expected[layout.row(line % part.height, line / part.height) + i % part.width * sizeof(T)], &value,
                sizeof(T));
  }
  CHECK_SAME(stream.download(buffer), expected);
}

}  // namespace

DEVICE_TEST("a box is copied between any kinds of memory and any pitches, and the gaps stay", "[pitched]") {
  const Where from = GENERATE(Where::device, Where::unified, Where::mapped, Where::pinned, Where::pageable);
  const Where to = GENERATE(Where::device, Where::unified, Where::mapped, Where::pinned, Where::pageable);
  for (const Case& one : small_cases) check_copy(stream, from, to, one);
}

DEVICE_TEST("a large box is staged whole, however its chunks fall", "[pitched]") {
  for (const Case& one : large_cases) {
    check_copy(stream, Where::pageable, Where::device, one);
    check_copy(stream, Where::device, Where::pageable, one);
    check_copy(stream, Where::pageable, Where::pinned, one);
  }
}

DEVICE_TEST("a strided fill of any type leaves the padding untouched", "[pitched]") {
  const MemoryKind kind = GENERATE(MemoryKind::device, MemoryKind::pinned);
  for (const Extent& part : std::vector<Extent>{5, {1, 9}, {7, 6}, {3, 1, 5}, {6, 5, 7}}) {
    for (const std::size_t gap : {0U, 1U}) {
      check_fill<std::uint8_t>(stream, kind, 0xA1, part, gap);
      check_fill<std::uint16_t>(stream, kind, 0xA1B2, part, gap);
      check_fill<std::uint32_t>(stream, kind, 0xA1B2C3D4, part, gap);
      check_fill<double>(stream, kind, 0.1, part, gap);
      check_fill(stream, kind, std::array<std::uint8_t, 3>{1, 2, 3}, part, gap);
      // Its rows may start at any byte, though the first is aligned.
      check_fill(stream, kind, std::array<std::uint8_t, 4>{1, 2, 3, 4}, part, gap);
    }
  }
  check_fill<double>(stream, kind, 0.1, {20000, 3, 2}, 1);
  check_fill<std::uint16_t>(stream, kind, 0xA1B2, {1, 9001, 2}, 1);
}

DEVICE_TEST("a pitched buffer has aligned rows that a kernel reaches by its pitch", "[pitched]") {
  const int width = 70;
  const int height = 33;
  auto image = stream.allocate_pitched<std::uint32_t>({width, height});
  CHECK(image.extent() == Extent(70, 33, 1));
  CHECK(image.pitches() == Pitches{512, std::size_t{512} * 33});
  CHECK(image.size() == std::size_t{70} * 33);
  const auto paint = kernel<void(std::uint32_t*, std::uint64_t, unsigned, unsigned)>("paint");
  stream.launch(paint, gantry::cover(width, height), image, image.pitches().row_bytes, 70, 33);
  stream.launch(paint, gantry::cover(2, 2), image.box({68, 31}, {2, 2}), image.pitches().row_bytes, 2, 2);
  CHECK(stream.download(image.box({67, 30}, {3, 3})) == Words{30067, 30068, 30069, 31067, 0, 1, 32067, 1000, 1001});

  // A plain range stands for the same elements without gaps.
  const Words values = noise(std::size_t{5} * 4 * 3);
  auto volume = device.allocate_pitched<std::uint32_t>({5, 4, 3});
  auto flat = stream.allocate<std::uint32_t>(values.size());
  stream.copy(values, volume);
  stream.copy(volume, flat);
  CHECK(stream.download(flat) == values);
  const auto moved = std::move(volume);
  CHECK(stream.download(moved.box({4, 3, 2}, 1)) == Words{values.back()});
  CHECK((moved && !volume && volume.empty()));  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
}

DEVICE_TEST("parts of one image are copied between each other's rows, but not onto each other", "[pitched]") {
  Words expected = noise(std::size_t{8} * 6);
  auto buffer = stream.upload(expected);
  const auto image = pitched(buffer, {8, 6});
  stream.copy(image.box({0, 0}, {4, 5}), image.box({4, 1}, {4, 5}));
  for (std::size_t i = 0; i < 20; ++i) expected[i / 4 * 8 + i % 4 + 12] = expected[i / 4 * 8 + i % 4];
  refused(invalid_argument, [&] { stream.copy(image.box({0, 0}, {4, 5}), image.box({3, 1}, {4, 5})); }, "overlap");
  refused(invalid_argument, [&] { stream.copy(buffer.subspan(8, 12), image.box({2, 0}, {2, 6})); }, "overlap");
  CHECK(stream.download(buffer) == expected);
}

DEVICE_TEST("a graph replays pitched copies and fills, and keeps their buffers", "[pitched]") {
  const Words values = noise(6);
  auto result = device.allocate<std::uint32_t>(12);
  const gantry::GraphExec graph = device
                                      .capture([&](StreamRef captured) {
                                        auto image = device.allocate_pitched<std::uint32_t>({4, 3});
                                        captured.fill(image, 0x01020304);
                                        captured.copy(values, image.box({1, 1}, {3, 2}));
                                        captured.copy(image, result);
                                      })
                                      .instantiate();
  device.synchronize();
  CHECK(device.pool_statistics().used_bytes == 512 + 2 * 512);
  stream.launch(graph);
  const std::uint32_t o = 0x01020304;
  CHECK(stream.download(result) ==
        Words{o, o, o, o, o, values[0], values[1], values[2], o, values[3], values[4], values[5]});
}

DEVICE_TEST("a box is sent to another device, or to another stream, in order on both", "[pitched]") {
  const bool across = GENERATE(true, false);
  const gantry::AllocationOptions options{.kind = GENERATE(MemoryKind::device, MemoryKind::pinned)};
  const Stream receiver = (across ? wrapped_device() : device).create_stream();
  for (const Case& one : {small_cases.front(), large_cases.front(), large_cases.back()}) {
    const Bytes source = noise<std::uint8_t>(one.from.bytes(), 1);
    const Bytes target = noise<std::uint8_t>(one.to.bytes(), 2);
    auto from = device.allocate<std::uint8_t>(source.size(), options);
    auto to = receiver.device().allocate<std::uint8_t>(target.size(), options);
    auto first = device.upload(source);
    auto second = receiver.device().upload(target);
    for (const StreamRef slow : {StreamRef(stream), StreamRef(receiver)})
      slow.add_callback([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    stream.copy(first, from);
    receiver.copy(second, to);
    stream.send(pitched(from, one.from.whole, one.from.pitches).box(one.from.first, one.part), receiver,
                pitched(to, one.to.whole, one.to.pitches).box(one.to.first, one.part));
    stream.fill(from, 0);
    CHECK_SAME(receiver.download(to), one.result(source, target));
  }
  auto own = stream.allocate<int>(1);
  auto other = receiver.allocate<int>(1);
  refused(capture_failed, [&] { receiver.capture([&](StreamRef) { stream.send(own, receiver, other); }); }, "sending");
  if (across) refused(invalid_argument, [&] { stream.send(other, receiver, own); }, receiver.device().id());
  receiver.device().synchronize();
}

DEVICE_TEST("an empty box does nothing, and a bad one is refused with its sizes", "[pitched]") {
  const Words original = noise(100);
  auto buffer = stream.upload(original);
  const auto image = pitched(buffer, {10, 5, 2});
  auto none = device.allocate_pitched<int>({0, 7});
  stream.fill(none, 1);
  stream.fill(image.box({10, 5, 2}, {0, 0, 0}), 1);
  stream.copy(image.box({}, {3, 0}), image.box({}, {3, 0}));
  CHECK((none && stream.download(none).empty()));

  CHECK(pitched(buffer, {4, 3}, {192}).size() == 12);
  refused(invalid_argument, [&] { pitched(buffer, {5, 3}, {192}); }, "5x3x1", "404", "400");
  refused(invalid_argument, [&] { pitched(buffer, {5, 2}, {16}); }, "row pitch of 16", "20");
  refused(invalid_argument, [&] { pitched(buffer, {5, 2, 2}, {20, 36}); }, "slice pitch of 36", "40");
  refused(invalid_argument, [&] { pitched(buffer, {5, 2}, {22}); }, "alignment, 4");
  refused(invalid_argument, [&] { image.box({1}, {10}); }, "10x1x1 at (1, 0, 0)", "10x5x2");
  refused(invalid_argument, [&] { image.box({0, 0, SIZE_MAX}, {1, 1, 2}); }, "10x5x2");
  refused(invalid_argument, [&] { return Position(0, -1); }, "-1");
  refused(invalid_argument, [&] { stream.copy(image.box({}, {2, 3}), image.box({5}, {3, 2})); }, "2x3x1", "3x2x1");
  refused(invalid_argument, [&] { stream.copy(Words(5), image.box({}, {2, 3})); }, "5", "6");
  refused(limit_exceeded, [&] { pitched(buffer, {2, 2}, {SIZE_MAX - 3}); }, "2x2x1");
  refused(limit_exceeded, [&] { device.allocate_pitched<int>({1U << 31U, 1U << 31U, 4}); }, "2147483648x");
  auto foreign = wrapped_device().allocate_pitched<std::uint32_t>({10, 5, 2});
  refused(invalid_argument, [&] { stream.copy(foreign, image); }, foreign.device().id());
  CHECK(stream.download(buffer) == original);
}
