#include "api/src/transfer.hpp"

#include <algorithm>

#include "api/src/direct.hpp"
#include "api/src/peers.hpp"
#include "api/src/reclaim.hpp"
#include "api/src/staging.hpp"

namespace gantry::detail {
namespace {

/// A valid copy, simplified. Its box is empty if there is nothing to do.
struct Plan {
  Side from{};
  Side to{};
  Box box{};
};

Plan plan(DeviceState& source, const Range& from, DeviceState& target, const Range& to, std::size_t size) {
  if (from.shape != nullptr && to.shape != nullptr && from.shape->extent != to.shape->extent) {
    fail(ErrorCode::invalid_argument, "a copy from ", to_text(from.shape->extent), " elements to ",
         to_text(to.shape->extent), " needs the same extent on both sides; take a box of the larger");
  }
  if (from.count != to.count) {
    fail(ErrorCode::invalid_argument, "a copy from ", from.count, " elements to ", to.count,
         " needs both sides equally long; take a subspan of the longer");
  }
  checked_bytes(source, from, size);
  if (checked_bytes(target, to, size) == 0) return {};
  const Box box = box_of(from.shape != nullptr ? from : to, size);
  Plan planned{side_of(source, from, box), side_of(target, to, box), box};
  simplify(planned.box, planned.from.pitches, planned.to.pitches);

  const auto refuse_overlap = [&](std::uint64_t one, std::uint64_t other) {
    if (one == 0 || other == 0 || !overlap(planned.box, one, planned.from.pitches, other, planned.to.pitches)) return;
    fail(ErrorCode::invalid_argument, "the two sides of a copy of ", box.volume(), " bytes overlap, being ",
         std::max(one, other) - std::min(one, other), " bytes apart; copy through another buffer");
  };
  if (planned.from.host != nullptr && planned.to.host != nullptr) {
    refuse_overlap(address_of(planned.from.host), address_of(planned.to.host));
  } else if (&source == &target || are_related(source, target)) {
    refuse_overlap(planned.from.address, planned.to.address);
  }
  return planned;
}

/// Whether the caller's thread copies, after a wait. A small pageable source is staged rather than waited for.
bool is_copied_by_caller(StreamState& stream, const Side& from, const Side& to, const Box& box) {
  if (!from.in_host_memory || !to.in_host_memory) return false;
  if (to.is_pageable()) return true;
  if (!from.is_pageable() || stream.capture()) return false;
  return box.volume() > most_in_one_piece || (!stream.timeline().external && stream.timeline().is_idle());
}

}  // namespace

void follow(StreamState& ahead, StreamState& behind) {
  if (&ahead == &behind) return;
  const std::shared_ptr<backend::Event> event = ahead.device().events.take(ahead.device());
  ahead.enqueue_uncaptured("ordering two streams", [&](backend::Stream& stream) { return stream.record(*event); });
  behind.enqueue_uncaptured("ordering two streams", [&](backend::Stream& stream) { return stream.wait(*event); });
}

void route(StreamState& stream, const Side& from, const Side& to, const Box& box) {
  if (is_copied_by_caller(stream, from, to, box)) {
    stream.require_uncaptured("a copy to or from pageable memory");
    stream.synchronize();
    copy_box(box, from.host, from.pitches, to.host, to.pitches);
  } else if (from.is_pageable()) {
    stage_upload(stream, from, to, box);
  } else if (to.is_pageable()) {
    stage_download(stream, from, to, box);
    reclaim_if_pending(stream.device());
  } else {
    copy_directly(stream, from, to, box);
  }
}

void copy(StreamState& stream, const Range& from, const Range& to, std::size_t size) {
  const auto [source, target, box] = plan(stream.device(), from, stream.device(), to, size);
  if (box.bytes != 0) route(stream, source, target, box);
}

void send(StreamState& sender, const Range& from, StreamState& receiver, const Range& to, std::size_t size) {
  const auto [source, target, box] = plan(sender.device(), from, receiver.device(), to, size);
  sender.require_uncaptured("sending");
  receiver.require_uncaptured("sending");
  if (box.bytes == 0) return;
  DeviceState& owner = to.device != nullptr ? *to.device : receiver.device();
  const bool is_direct = &sender.device() == &receiver.device() ||
                         (are_related(sender.device(), receiver.device()) &&
                          (&owner == &sender.device() || admit(sender.device(), owner, target.address)));
  if (!is_direct) {
    stage_across(sender, source, receiver, target, box);
    reclaim_if_pending(sender.device());
    return;
  }
  follow(receiver, sender);
  route(sender, source, target, box);
  follow(sender, receiver);
}

}  // namespace gantry::detail
