#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "tests/language/language.hpp"

using namespace test;
using gantry::Dim3;

namespace {

constexpr std::size_t blocks = 6;

/// Whole warps, in each number of dimensions.
constexpr std::array whole_blocks{Dim3{32}, Dim3{256}, Dim3{8, 12}, Dim3{4, 2, 8}};
/// Warps that straddle rows, and a last warp that is short.
constexpr std::array odd_blocks{Dim3{128}, Dim3{1}, Dim3{45}, Dim3{7, 11}, Dim3{5, 3, 7}};

/// One thread, with the inputs of its warp.
struct Lane {
  std::span<const Word> warp;
  Word index;
  Word in_block;

  Word value() const { return warp[index]; }

  Word lanes_where(const auto& holds) const {
    Word mask = 0;
    for (std::size_t i = 0; i < warp.size(); ++i) mask |= (holds(warp[i]) ? 1U : 0U) << i;
    return mask;
  }
};

/// `append_row` gives what one thread writes.
template <class... Arguments>
void check_lanes(const Language& test, const std::string& kernel, std::span<const Dim3> shapes,
                 const std::function<void(Words&, const Lane&)>& append_row, Arguments... arguments) {
  for (const Dim3 shape : shapes) {
    CAPTURE(shape.x, shape.y, shape.z);
    const Word threads = shape.x * shape.y * shape.z;
    Words in = noise(blocks * threads);
    // In one block every vote is unanimous.
    std::fill_n(in.begin(), threads, 0x163);
    Words expected;
    for (Word i = 0; i < in.size(); ++i) {
      const Word in_block = i % threads;
      const Word index = in_block % 32;
      append_row(expected,
                 {std::span(in).subspan(i - index, std::min(32U, threads - (in_block - index))), index, in_block});
    }
    test.expect(expected, kernel, {.grid = blocks, .block = shape}, in, arguments...);
  }
}

bool chosen(Word value) { return (value & 256U) != 0; }

/// As `confer` in warps.cu, among the lanes of `mask`, whose values have the bits of `flip` inverted.
void append_conference(Words& out, const Lane& lane, Word mask, Word flip = 0) {
  if ((mask >> lane.index & 1U) == 0) {
    out.resize(out.size() + 9);
    return;
  }
  const auto where = [&](const auto& holds) {
    return mask & lane.lanes_where([&](Word value) { return holds(value ^ flip); });
  };
  const auto agreeing = [&](const auto& key) {
    return where([&](Word value) { return key(value) == key(lane.value() ^ flip); });
  };
  const bool all_equal = agreeing([](Word value) { return value % 32 == 3; }) == mask;
  append(out, where([](Word value) { return (value & 4U) != 0; }),
         where([](Word value) { return value % 16 != 0; }) == mask,
         where([](Word value) { return value % 16 == 1; }) != 0,
         agreeing([](Word value) { return value % 32 == 2; }) == mask, agreeing([](Word value) { return value % 5; }),
         agreeing([](Word value) { return value % 3 * 2 + (value >> 31U); }), all_equal ? mask : 0, all_equal,
         lane.warp[static_cast<std::size_t>(31 - std::countl_zero(mask))] ^ flip);
}

void append_conference_of_chosen(Words& out, const Lane& lane) {
  append_conference(out, lane, lane.lanes_where(chosen));
}

/// What the kernels with two arms hand over, and make of what they get.
Word across_arms(const Lane& lane, Word partner_bits) {
  const Word partner = lane.warp[lane.index ^ partner_bits];
  return (chosen(partner) ? partner + 1 : partner * 5) * (chosen(lane.value()) ? 3 : 1);
}

}  // namespace

WARP_TEST("warps", "a warp is 32 consecutive threads of the flattened block") {
  for (const Dim3 shape : odd_blocks) {
    const Word threads = shape.x * shape.y * shape.z;
    Words expected;
    for (Word i = 0; i < 2 * threads; ++i) {
      const Word index = i % threads % 32;
      append(expected, (1ULL << std::min(32U, threads - (i % threads - index))) - 1, index, (1U << index) - 1);
    }
    expect(expected, "identify", {.grid = 2, .block = shape});
  }
}

WARP_TEST("warps", "shuffles keep to their segment at every width") {
  for (const Word width : {32U, 16U, 8U, 2U, 1U}) {
    for (const Word distance : {0U, 1U, 5U, 16U, 31U}) {
      CAPTURE(width, distance);
      const auto append_row = [&](Words& out, const Lane& lane) {
        const Word place = lane.index % width;
        const Word first = lane.index - place;
        const Word partner = lane.index ^ distance;
        append(out, lane.warp[first + distance % width], lane.warp[first + (lane.value() % 100 - 50) % width],
               lane.warp[place >= distance ? lane.index - distance : lane.index],
               lane.warp[place + distance < width ? lane.index + distance : lane.index],
               lane.warp[partner < first + width ? partner : lane.index]);
      };
      check_lanes(*this, "shuffles", whole_blocks, append_row, static_cast<int>(width), static_cast<int>(distance));
    }
  }
}

WARP_TEST("warps", "shuffles carry every type") {
  const Longs in = long_noise(64);
  Longs expected;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const Long value = in[i ^ 1U];
    append(expected, static_cast<short>(value), static_cast<int>(value), value, value, value, value, value >> 40U);
  }
  expect(expected, "shuffle_types", {.block = 64}, in);

  const std::vector<double> doubles(in.begin(), in.end());
  std::vector<double> shifted(doubles.size());
  for (std::size_t i = 0; i < doubles.size(); ++i) shifted[i] = doubles[i % 32 < 29 ? i + 3 : i];
  expect(shifted, "shuffle_doubles", {.block = 64}, doubles);
}

WARP_TEST("warps", "all lanes vote, match and shuffle in blocks of any shape") {
  check_lanes(*this, "confer_all", odd_blocks, [](Words& out, const Lane& lane) {
    append_conference(out, lane, lane.lanes_where([](Word) { return true; }));
  });
}

WARP_TEST("warps", "some lanes vote, match and shuffle in a branch") {
  check_lanes(*this, "confer_in_branch", odd_blocks, append_conference_of_chosen);
}

WARP_TEST("warps", "some lanes vote, match and shuffle after the others have exited") {
  check_lanes(*this, "confer_after_exits", odd_blocks, append_conference_of_chosen);
}

WARP_TEST("warps", "the lanes in each arm of a branch vote, match and shuffle among themselves") {
  check_lanes(*this, "confer_in_both_arms", odd_blocks, [](Words& out, const Lane& lane) {
    const bool mine = chosen(lane.value());
    append_conference(out, lane, lane.lanes_where([&](Word value) { return chosen(value) == mine; }), mine ? 0 : ~0U);
  });
}

WARP_TEST("warps", "groups with different masks vote, match and shuffle at one instruction") {
  check_lanes(*this, "confer_in_groups", odd_blocks, [](Words& out, const Lane& lane) {
    append_conference(out, lane, lane.lanes_where([&](Word value) { return ((value ^ lane.value()) & 0x300U) == 0; }));
  });
}

WARP_TEST("warps", "a full mask does not wait for lanes that are gone") {
  check_lanes(*this, "vote_without_the_gone", odd_blocks, [](Words& out, const Lane& lane) {
    const Word ballot = lane.lanes_where([](Word value) { return chosen(value) && (value & 4U) != 0; });
    append(out, chosen(lane.value()) ? ballot : 0, chosen(lane.value()));
  });
}

WARP_TEST("warps", "lanes drop out of a loop of votes and shuffles one by one") {
  check_lanes(*this, "shrink", odd_blocks, [](Words& out, const Lane& lane) {
    Words values(lane.warp.begin(), lane.warp.end());
    for (Word turn = 0; turn < lane.value() % 9; ++turn) {
      const Word mask = lane.lanes_where([&](Word value) { return value % 9 > turn; });
      const Word handed = values[static_cast<std::size_t>(std::countr_zero(mask))];
      for (Word& value : values) value = mix(value, handed);
    }
    out.push_back(values[lane.index]);
  });
}

WARP_TEST("warps", "lanes in different arms of a branch shuffle with each other") {
  check_lanes(*this, "shuffle_across_arms", whole_blocks,
              [](Words& out, const Lane& lane) { append(out, chosen(lane.value()) ? 1 : 2, across_arms(lane, 1)); });
}

WARP_TEST("warps", "lanes in different arms of a branch meet at __syncwarp") {
  check_lanes(*this, "syncwarp_across_arms", whole_blocks,
              [](Words& out, const Lane& lane) { out.push_back(across_arms(lane, 31)); });
}

WARP_TEST("warps", "__syncwarp orders shared memory for half a warp") {
  check_lanes(*this, "scan_half_warps", whole_blocks, [](Words& out, const Lane& lane) {
    const auto half = lane.warp.subspan(lane.index & 16U, 16);
    Words values(half.begin(), half.end());
    for (Word round = 0; round <= lane.in_block / 16 % 3; ++round)
      std::partial_sum(values.begin(), values.end(), values.begin());
    out.push_back(values[lane.index % 16]);
  });
}

WARP_TEST("warps", "a reduction by shuffles and shared memory gives the sum") {
  const Words in = noise(100003);
  for (const Dim3 shape : {Dim3{32}, Dim3{16, 6}, Dim3{device.properties().limits.max_block_threads}})
    expect(Words{std::accumulate(in.begin(), in.end(), 0U)}, "sum_block", {.grid = 7, .block = shape}, in, 100003U);
}

WARP_TEST("warps", "the lanes of __activemask can share one atomic") {
  for (const Dim3 shape : odd_blocks) {
    Words in = noise(blocks * shape.x * shape.y * shape.z);
    const Words got = run("compact", {.grid = blocks, .block = shape}, Words(in.size() + 1), in);
    std::erase_if(in, [](Word value) { return value % 3 == 0; });
    CHECK(got.front() == in.size());
    CHECK(std::is_permutation(in.begin(), in.end(), got.begin() + 1));
  }
}
