#include "api/src/box.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <vector>

#include "tests/support/catch.hpp"

using namespace gantry;
using namespace gantry::detail;

namespace {

using Offsets = std::vector<std::uint64_t>;

/// Of every byte, in order.
Offsets offsets_of(const Box& box, const Pitches& pitches, std::uint64_t start = 0) {
  Offsets offsets;
  for (std::size_t i = 0; i < box.volume(); ++i) {
    const std::size_t row = i / box.bytes;
    offsets.push_back(start + row / box.rows * pitches.slice_bytes + row % box.rows * pitches.row_bytes +
                      i % box.bytes);
  }
  return offsets;
}

struct Dice {
  std::size_t below(std::size_t limit) { return random() % limit; }
  Box box() { return {1 + below(4), 1 + below(4), 1 + below(4)}; }
  Pitches pitches(const Box& box) {
    const std::size_t row = box.bytes + below(2) * below(9);
    return {row, row * box.rows + below(2) * below(30)};
  }

  std::mt19937_64 random{1};
};

}  // namespace

TEST_CASE("a simplified box has the same bytes in the same order, and no axis to spare", "[box]") {
  Dice dice;
  for (int i = 0; i < 5000; ++i) {
    const Box given = dice.box();
    const std::array pitches{dice.pitches(given), dice.pitches(given)};
    Box box = given;
    std::array simple = pitches;
    simplify(box, simple[0], simple[1]);
    REQUIRE(offsets_of(box, simple[0]) == offsets_of(given, pitches[0]));
    REQUIRE(offsets_of(box, simple[1]) == offsets_of(given, pitches[1]));
    REQUIRE(box.is_run() == (given.reach(pitches[0]) == given.volume() && given.reach(pitches[1]) == given.volume()));
    REQUIRE((box.slices == 1 || box.rows != 1));
  }
}

TEST_CASE("two boxes overlap exactly when they share a byte", "[box]") {
  Dice dice;
  int interleaved = 0;
  for (int i = 0; i < 50000; ++i) {
    Box box = dice.box();
    Pitches one = dice.pitches(box);
    Pitches other = i % 2 == 0 ? one : dice.pitches(box);
    const Offsets first = offsets_of(box, one, 1000);
    const Offsets second = offsets_of(box, other, 900 + dice.below(200));
    const bool shared = std::ranges::any_of(first, [&](auto byte) { return std::ranges::binary_search(second, byte); });
    if (!shared && first.front() < second.back() && second.front() < first.back()) ++interleaved;
    simplify(box, one, other);
    REQUIRE(overlap(box, first.front(), one, second.front(), other) == shared);
  }
  CHECK(interleaved > 1000);
}

TEST_CASE("the pieces of a box cover it once, within their limit", "[box]") {
  Dice dice;
  for (int i = 0; i < 5000; ++i) {
    const Box box = dice.box();
    const Pitches pitches = dice.pitches(box);
    const std::size_t most = 1 + dice.below(40);
    const Pieces pieces = Pieces::of_at_most(box, most);
    Offsets all;
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      REQUIRE(pieces[k].box.volume() <= most);
      std::ranges::copy(offsets_of(pieces[k].box, pitches, pieces[k].offset(pitches)), std::back_inserter(all));
    }
    REQUIRE(all == offsets_of(box, pitches));
  }
}

TEST_CASE("a backend gets a copy in parts that its driver can describe", "[box]") {
  Dice dice;
  for (int i = 0; i < 5000; ++i) {
    const Box box = dice.box();
    const Pitches from = dice.pitches(box);
    const std::size_t far = backend::most_pitch_bytes + 1;
    const Pitches to = i % 10 == 0 ? Pitches{far, far * box.rows} : dice.pitches(box);
    Offsets read;
    Offsets written;
    const std::size_t most_rows = i % 3 == 0 ? SIZE_MAX : 1 + static_cast<std::size_t>(i) % 7;
    in_parts_for_backend({{}, 0, 0, box, from, to}, most_rows, [&](const backend::Copy& part) {
      REQUIRE(part.box.rows * part.box.slices <= most_rows);
      for (const Pitches& pitches : {part.from_pitches, part.to_pitches}) {
        REQUIRE((part.box.rows == 1 || pitches.row_bytes <= backend::most_pitch_bytes));
        REQUIRE((part.box.slices == 1 || (part.box.rows != 1 && pitches.slice_bytes % pitches.row_bytes == 0)));
      }
      std::ranges::copy(offsets_of(part.box, part.from_pitches, part.from), std::back_inserter(read));
      std::ranges::copy(offsets_of(part.box, part.to_pitches, part.to), std::back_inserter(written));
    });
    REQUIRE(read == offsets_of(box, from));
    REQUIRE(written == offsets_of(box, to));
  }
}

TEST_CASE("a copy past the cache moves every byte and no other, at any alignment", "[box]") {
  const auto stores = GENERATE(gantry::detail::Stores::streaming, gantry::detail::Stores::demoting);
  std::vector<std::byte> from(20000);
  for (std::size_t i = 0; i < from.size(); ++i) from[i] = static_cast<std::byte>(1 + i % 251);
  for (std::size_t offset = 0; offset < 130; ++offset) {
    const std::size_t bytes = 16384 + offset * 7;
    std::vector<std::byte> to(from.size());
    std::vector<std::byte> expected(from.size());
    gantry::detail::copy_box({bytes}, &from[offset % 5], {}, &to[offset], {}, stores);
    std::copy_n(&from[offset % 5], bytes, &expected[offset]);
    REQUIRE((to == expected));
  }
}
