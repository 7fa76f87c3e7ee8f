#include "api/src/fill.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "api/src/transfer.hpp"
#include "base/arithmetic.hpp"

namespace gantry::detail {
namespace {

/// How much of a long pattern's fill comes from the host. The device doubles it from there.
constexpr std::size_t seed_bytes = 64 * kibibyte;

/// The fill of one row as an operation of the backend, if the value is a repetition of 1, 2 or 4 aligned bytes.
std::optional<backend::Fill> as_native_fill(backend::Address to, std::size_t bytes, std::span<const std::byte> value) {
  for (const std::uint32_t period : {1U, 2U, 4U}) {
    if (value.size() % period != 0 || to % period != 0) break;
    if (!std::equal(value.begin() + period, value.end(), value.begin())) continue;
    std::array<std::byte, 4> word{};
    for (std::size_t i = 0; i < word.size(); ++i) word[i] = value[i % period];
    return backend::Fill{to, bytes, std::bit_cast<std::uint32_t>(word), period};
  }
  return std::nullopt;
}

/// Returns how much of the box is done: a part of its first row, or some rows of its first slice.
Box begin_fill(StreamState& stream, const Side& to, const Box& box, std::span<const std::byte> value) {
  std::optional<backend::Fill> native = as_native_fill(to.address, box.bytes, value);
  if (!native) {
    std::vector<std::byte> seed;
    seed.reserve(std::min(box.bytes, seed_bytes) + value.size());
    while (seed.size() < std::min(box.bytes, seed_bytes)) seed.insert(seed.end(), value.begin(), value.end());
    route(stream, {.host = seed.data(), .in_host_memory = true}, to, {seed.size()});
    return {seed.size()};
  }
  const std::size_t pitch = to.pitches.row_bytes;
  const backend::Capabilities& can = stream.device().driver->capabilities();
  if (box.rows != 1 && pitch % native->period == 0 && pitch <= backend::most_pitch_bytes &&
      native->period <= can.widest_pitched_fill) {
    native->rows = std::min(box.rows, can.most_rows);
    native->pitch = pitch;
  }
  stream.enqueue([&](backend::Stream& target, NodeRecord* node) {
    if (node != nullptr) {
      node->retained.add(stream.device(), to.address);
      node->bytes = native->bytes * native->rows;
    }
    return stream.watched([&] { return Work{Work::Kind::fill, native->bytes * native->rows}; },
                          [&] { return target.fill(*native); });
  });
  return {box.bytes, native->rows};
}

}  // namespace

void fill(StreamState& stream, const Range& to, std::span<const std::byte> value) {
  if (checked_bytes(stream.device(), to, value.size()) == 0) return;
  Box box = box_of(to, value.size());
  Side side = side_of(stream.device(), to, box);
  Pitches same = side.pitches;
  simplify(box, side.pitches, same);

  Box done = begin_fill(stream, side, box, value);
  const auto double_along = [&](std::size_t Box::* count, std::size_t Piece::* start) {
    while (done.*count < box.*count) {
      Piece next{done};
      next.*start = done.*count;
      next.box.*count = std::min(done.*count, box.*count - done.*count);
      route(stream, side, side.at(next), next.box);
      done.*count += next.box.*count;
    }
  };
  double_along(&Box::bytes, &Piece::byte);
  double_along(&Box::rows, &Piece::row);
  double_along(&Box::slices, &Piece::slice);
}

}  // namespace gantry::detail
