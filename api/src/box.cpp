#include "api/src/box.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/os/streaming.hpp"
#include "base/text.hpp"

namespace gantry::detail {
namespace {

/// Two rows meet if their starts are less than a row apart. With equal pitches, only the nearest few can be.
bool overlap_in_step(const Box& box, const Pitches& pitches, std::uint64_t distance) noexcept {
  const auto row_pitch = static_cast<std::int64_t>(pitches.row_bytes);
  const std::size_t nearest = box.slices == 1 ? 0 : distance / pitches.slice_bytes;
  for (std::size_t slices = nearest; slices < std::min(nearest + 2, box.slices); ++slices) {
    const auto rest = static_cast<std::int64_t>(distance - slices * pitches.slice_bytes);
    for (std::int64_t rows = rest / row_pitch - 1; rows <= rest / row_pitch + 1; ++rows) {
      if (std::cmp_less(std::abs(rows), box.rows) && std::cmp_less(std::abs(rest - rows * row_pitch), box.bytes))
        return true;
    }
  }
  return false;
}

}  // namespace

std::string to_text(const Extent& extent) { return text::join(extent.width, 'x', extent.height, 'x', extent.depth); }

void simplify(Box& box, Pitches& one, Pitches& other) noexcept {
  const auto both = [&](const auto& holds) { return holds(one) && holds(other); };
  const auto join_rows = [&] {
    if (box.rows != 1 && !both([&](const Pitches& side) { return side.row_bytes == box.bytes; })) return false;
    box = {box.bytes * box.rows, box.slices};
    for (Pitches* side : {&one, &other}) *side = {side->slice_bytes, 0};
    return true;
  };
  if (join_rows()) {
    join_rows();
  } else if (both([&](const Pitches& side) { return side.slice_bytes == side.row_bytes * box.rows; })) {
    box = {box.bytes, box.rows * box.slices};
  }
  for (Pitches* side : {&one, &other})
    *side = {box.rows == 1 ? 0 : side->row_bytes, box.slices == 1 ? 0 : side->slice_bytes};
}

bool overlap(const Box& box, std::uint64_t one, Pitches one_pitches, std::uint64_t other,
             Pitches other_pitches) noexcept {
  if (other < one) {
    std::swap(one, other);
    std::swap(one_pitches, other_pitches);
  }
  if (other - one >= box.reach(one_pitches)) return false;
  if (box.is_run()) return true;
  if (one_pitches == other_pitches) return overlap_in_step(box, one_pitches, other - one);

  const auto offset = [&](std::size_t row, const Pitches& pitches) {
    return row / box.rows * pitches.slice_bytes + row % box.rows * pitches.row_bytes;
  };
  for (std::size_t i = 0, j = 0; std::max(i, j) < box.rows * box.slices;) {
    const std::uint64_t first = one + offset(i, one_pitches);
    const std::uint64_t second = other + offset(j, other_pitches);
    if (std::max(first, second) - std::min(first, second) < box.bytes) return true;
    ++(first < second ? i : j);
  }
  return false;
}

void copy_box(const Box& box, const std::byte* from, const Pitches& from_pitches, std::byte* to,
              const Pitches& to_pitches, Stores stores) noexcept {
  if (box.bytes < 16 * kibibyte) stores = Stores::cached;
  for (Piece at; at.slice < box.slices; ++at.slice) {
    for (at.row = 0; at.row < box.rows; ++at.row) {
      std::byte* const target = to + at.offset(to_pitches);
      const std::byte* const source = from + at.offset(from_pitches);
      if (stores == Stores::cached) {
        std::memcpy(target, source, box.bytes);
      } else if (stores == Stores::streaming) {
        os::copy_past_cache<false>(target, source, box.bytes);
      } else {
        os::copy_past_cache<true>(target, source, box.bytes);
      }
    }
  }
}

Pieces::Pieces(const Box& whole, const Box& step) noexcept
    : whole_(whole),
      step_(step),
      counts_{divide_up(whole.bytes, step.bytes), divide_up(whole.rows, step.rows),
              divide_up(whole.slices, step.slices)} {}

Pieces Pieces::of_at_most(const Box& whole, std::size_t bytes) noexcept {
  return {whole,
          {std::min(bytes, whole.bytes), std::clamp<std::size_t>(bytes / whole.bytes, 1, whole.rows),
           std::clamp<std::size_t>(bytes / whole.bytes / whole.rows, 1, whole.slices)}};
}

Piece Pieces::operator[](std::size_t index) const noexcept {
  const std::size_t byte = index % counts_.bytes * step_.bytes;
  const std::size_t row = index / counts_.bytes % counts_.rows * step_.rows;
  const std::size_t slice = index / counts_.bytes / counts_.rows * step_.slices;
  return {{std::min(step_.bytes, whole_.bytes - byte), std::min(step_.rows, whole_.rows - row),
           std::min(step_.slices, whole_.slices - slice)},
          byte,
          row,
          slice};
}

}  // namespace gantry::detail
