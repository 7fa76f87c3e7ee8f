#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include <gantry/extent.hpp>

#include "backends/contract/stream.hpp"

// The geometry of pitched copies and fills. No box here is empty.
namespace gantry::detail {

using backend::Box;

/// More than any machine addresses, and little enough that sums of a few such sizes are exact as signed numbers.
constexpr std::size_t most_range_bytes = std::size_t{1} << 60U;

/// "640x480x1"
std::string to_text(const Extent& extent);

inline Pitches packed(const Box& box) noexcept { return {box.bytes, box.bytes * box.rows}; }

/// Joins the axes along which neither side has a gap, and makes the pitch of an unused axis 0.
void simplify(Box& box, Pitches& one, Pitches& other) noexcept;

/// Whether the two share a byte. Exact, so that parts of one image may lie between each other's rows. The box is
/// simplified.
bool overlap(const Box& box, std::uint64_t one, Pitches one_pitches, std::uint64_t other,
             Pitches other_pitches) noexcept;

/// Whether a copy on the host goes round the processor's cache, where its rows are long.
enum class Stores {
  cached,
  streaming,
  demoting,  ///< Streams, and moves the source out of this core's cache, which takes as long again.
};

/// On the host.
void copy_box(const Box& box, const std::byte* from, const Pitches& from_pitches, std::byte* to,
              const Pitches& to_pitches, Stores stores = Stores::cached) noexcept;

/// A part of a box, and where in that it starts.
struct Piece {
  Box box{};
  std::size_t byte = 0;
  std::size_t row = 0;
  std::size_t slice = 0;

  std::size_t offset(const Pitches& pitches) const noexcept {
    return slice * pitches.slice_bytes + row * pitches.row_bytes + byte;
  }
};

/// A box cut into pieces of one size, but for the last along each axis.
class Pieces {
 public:
  Pieces(const Box& whole, const Box& step) noexcept;
  /// Of whole slices if those fit, else of whole rows if those do.
  static Pieces of_at_most(const Box& whole, std::size_t bytes) noexcept;

  std::size_t size() const noexcept { return counts_.volume(); }
  Piece operator[](std::size_t index) const noexcept;

 private:
  Box whole_;
  Box step_;
  Box counts_;
};

/// Calls `enqueue` with the fewest copies that the contract allows in place of this one.
template <class Enqueue>
void in_parts_for_backend(backend::Copy copy, std::size_t most_rows, const Enqueue& enqueue) {
  if (!copy.box.is_run()) simplify(copy.box, copy.from_pitches, copy.to_pitches);
  if (copy.box.is_run()) {
    enqueue(copy);
    return;
  }
  Box step{copy.box.bytes, std::min(copy.box.rows, most_rows)};
  step.slices = std::min(copy.box.slices, step.rows == copy.box.rows ? most_rows / step.rows : 1);
  for (const Pitches& pitches : {copy.from_pitches, copy.to_pitches}) {
    if (pitches.slice_bytes % pitches.row_bytes != 0) step.slices = 1;
    if (pitches.row_bytes > backend::most_pitch_bytes) step = {step.bytes};
  }
  const Pieces pieces(copy.box, step);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece piece = pieces[i];
    enqueue(backend::Copy{copy.direction, copy.from + piece.offset(copy.from_pitches),
                          copy.to + piece.offset(copy.to_pitches), piece.box, copy.from_pitches, copy.to_pitches});
  }
}

}  // namespace gantry::detail
