#include <gantry/stream.hpp>

#include "api/src/allocate.hpp"
#include "api/src/callback.hpp"
#include "api/src/fill.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/stream_state.hpp"
#include "api/src/transfer.hpp"

namespace gantry {

using namespace detail;

Device StreamRef::device() const noexcept { return Device(state_ != nullptr ? &state_->device() : nullptr); }

int StreamRef::priority() const { return require(state_, "stream").priority(); }

Allocation StreamRef::allocate_untyped(const AllocationOptions& options, std::size_t count, std::size_t size,
                                       Location where) const {
  return enter(where, [&] {
    StreamState& stream = usable(state_);
    // A graph may be replayed on any stream, so its memory must be ready on all.
    const auto capture = stream.capture();
    const bool in_order = !capture && !stream.in_foreign_capture();
    Allocation memory =
        detail::allocate(stream.device(), options, count, size, in_order ? &stream.timeline() : nullptr);
    if (capture) capture->retained->add(stream.device(), address_of(memory.data));
    return memory;
  });
}

void StreamRef::copy_untyped(const Range& from, const Range& to, std::size_t size, Location where) const {
  enter(where, [&] { detail::copy(usable(state_), from, to, size); });
}

void StreamRef::send_untyped(const Range& from, const StreamRef& receiver, const Range& to, std::size_t size,
                             Location where) const {
  enter(where, [&] { detail::send(usable(state_), from, usable(receiver.state_), to, size); });
}

void StreamRef::fill_untyped(const Range& to, std::span<const std::byte> value, Location where) const {
  enter(where, [&] { detail::fill(usable(state_), to, value); });
}

void StreamRef::add_callback_untyped(std::shared_ptr<void> callback, void (*invoke)(void*), Location where) const {
  enter(where, [&] { enqueue_callback(usable(state_), std::move(callback), invoke); });
}

bool StreamRef::query(Location where) const {
  return enter(where, [&] { return usable(state_).query(); });
}

void StreamRef::synchronize(std::optional<WaitMode> mode, Location where) const {
  if (state_ != nullptr && state_->device().is_past_waiting()) return;
  enter(where, [&] {
    StreamState& stream = usable(state_);
    stream.synchronize(mode);
    reclaim_if_pending(stream.device());
  });
}

}  // namespace gantry
