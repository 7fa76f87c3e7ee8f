#include "api/src/transfer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <vector>

#include "api/src/callback.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/staging.hpp"
#include "base/arithmetic.hpp"

namespace gantry::detail {
namespace {

using backend::Direction;

/// How much of a long pattern's fill comes from the host. The device doubles it from there.
constexpr std::size_t seed_bytes = 64 * kibibyte;

/// One side of a copy. Pageable memory has no address.
struct Side {
  std::byte* pointer;
  bool on_host;
  std::optional<backend::Address> address;

  Pool pool() const noexcept { return on_host ? Pool::pinned : Pool::device; }
};

Side device_side(const void* pointer) {
  return {static_cast<std::byte*>(const_cast<void*>(pointer)), false, address_of(pointer)};
}

/// The bytes in a range that is this device's, or the host's.
std::size_t checked_bytes(const DeviceState& device, const Range& range, std::size_t size) {
  device.require_own(range.device, "memory");
  if (range.count == 0) return 0;
  std::size_t bytes = 0;
  if (range.data == nullptr || __builtin_mul_overflow(range.count, size, &bytes) || bytes > ~address_of(range.data)) {
    fail(ErrorCode::invalid_argument, "a range of ", range.count, " elements is null, or runs past the end of memory");
  }
  return bytes;
}

Side resolve(const DeviceState& device, const Range& range, std::size_t bytes) {
  Side side = device_side(range.data);
  if (range.on_host) side = {side.pointer, true, device.ledger.find_pinned(range.data, bytes)};
  return side;
}

void enqueue_copy(StreamState& stream, const Side& from, const Side& to, std::size_t bytes) {
  const Direction direction = from.on_host ? Direction::host_to_device
                              : to.on_host ? Direction::device_to_host
                                           : Direction::device_to_device;
  stream.enqueue([&](backend::Stream& target, Retained* capture) {
    if (capture != nullptr) {
      capture->add(stream.device().ledger, from.pool(), from.pointer);
      capture->add(stream.device().ledger, to.pool(), to.pointer);
    }
    return target.copy({direction, from.address.value_or(0), to.address.value_or(0), bytes});
  });
}

/// Drivers make the caller wait for a copy within the host, so a callback does it where it must be asynchronous.
void copy_on_host(StreamState& stream, const Side& from, const Side& to, std::size_t bytes) {
  if (!to.address || (!from.address && !stream.capture())) {
    stream.require_uncaptured("a copy to or from pageable memory");
    stream.synchronize();
    std::memcpy(to.pointer, from.pointer, bytes);
    return;
  }
  struct Pending {
    const std::byte* from;
    std::byte* to;
    std::size_t bytes;
    std::vector<std::byte> snapshot{};
  };
  auto pending = std::make_shared<Pending>(Pending{from.pointer, to.pointer, bytes});
  if (!from.address) {
    pending->snapshot.assign(from.pointer, from.pointer + bytes);
    pending->from = pending->snapshot.data();
  }
  const auto invoke = [](void* data) {
    const auto& copy = *static_cast<const Pending*>(data);
    std::memcpy(copy.to, copy.from, copy.bytes);
  };
  enqueue_callback(stream, std::move(pending), invoke, {from.pointer, to.pointer});
}

/// The fill as one operation of the backend, if the value is a repetition of 1, 2 or 4 aligned bytes.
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

void fill_by_doubling(StreamState& stream, const Side& to, std::size_t bytes, std::span<const std::byte> value) {
  std::vector<std::byte> seed;
  seed.reserve(std::min(bytes, seed_bytes) + value.size());
  while (seed.size() < std::min(bytes, seed_bytes)) seed.insert(seed.end(), value.begin(), value.end());
  stage_upload(stream, seed.data(), to.pointer, seed.size());
  for (std::size_t done = seed.size(); done < bytes; done *= 2) {
    enqueue_copy(stream, to, device_side(to.pointer + done), std::min(done, bytes - done));
  }
}

}  // namespace

void copy(StreamState& stream, const Range& from, const Range& to, std::size_t size) {
  DeviceState& device = stream.device();
  if (from.count != to.count) {
    fail(ErrorCode::invalid_argument, "a copy from ", from.count, " elements to ", to.count,
         " needs both sides equally long; take a subspan of the longer");
  }
  checked_bytes(device, from, size);
  const std::size_t bytes = checked_bytes(device, to, size);
  if (bytes == 0) return;
  const auto [low, high] = std::minmax({address_of(from.data), address_of(to.data)});
  if (from.on_host == to.on_host && high - low < bytes) {
    fail(ErrorCode::invalid_argument, "the two sides of a copy of ", bytes, " bytes overlap, being ", high - low,
         " bytes apart; copy through another buffer");
  }

  const Side source = resolve(device, from, bytes);
  const Side target = resolve(device, to, bytes);
  if (source.on_host && target.on_host) {
    copy_on_host(stream, source, target, bytes);
  } else if (!source.address) {
    stage_upload(stream, source.pointer, target.pointer, bytes);
  } else if (!target.address) {
    stage_download(stream, source.pointer, target.pointer, bytes);
    reclaim_if_pending(device);
  } else {
    enqueue_copy(stream, source, target, bytes);
  }
}

void fill(StreamState& stream, const Range& to, std::span<const std::byte> value) {
  const std::size_t bytes = checked_bytes(stream.device(), to, value.size());
  if (bytes == 0) return;
  const auto native = as_native_fill(address_of(to.data), bytes, value);
  if (!native) {
    fill_by_doubling(stream, device_side(to.data), bytes, value);
    return;
  }
  stream.enqueue([&](backend::Stream& target, Retained* capture) {
    if (capture != nullptr) capture->add(stream.device().ledger, Pool::device, to.data);
    return target.fill(*native);
  });
}

}  // namespace gantry::detail
