#include "api/src/direct.hpp"

#include "api/src/callback.hpp"
#include "api/src/texture_copy.hpp"

namespace gantry::detail {
namespace {

using backend::Direction;

struct HostCopy {
  Side from;
  Side to;
  Box box;

  static void run(void* data) {
    const auto& copy = *static_cast<const HostCopy*>(data);
    copy_box(copy.box, copy.from.host, copy.from.pitches, copy.to.host, copy.to.pitches);
  }
};

}  // namespace

void copy_directly(StreamState& stream, const Side& from, const Side& to, const Box& box, const char* uncapturable) {
  if (from.array != nullptr || to.array != nullptr) {
    copy_texels_directly(stream, from, to, box, uncapturable);
    return;
  }
  const auto retain = [&](Retained& capture) {
    if (uncapturable != nullptr) StreamState::refuse_in_capture(uncapturable);
    capture.add(stream.device(), from.address);
    capture.add(stream.device(), to.address);
  };
  // Drivers make the caller wait for a copy within the host.
  if (from.in_host_memory && to.in_host_memory) {
    enqueue_callback(stream, std::make_shared<HostCopy>(HostCopy{from, to, box}), &HostCopy::run, retain);
    return;
  }
  const Direction direction = from.in_host_memory ? Direction::host_to_device
                              : to.in_host_memory ? Direction::device_to_host
                                                  : Direction::device_to_device;
  const auto enqueue = [&](const backend::Copy& part) {
    stream.enqueue([&](backend::Stream& target, NodeRecord* node) {
      if (node != nullptr) {
        retain(node->retained);
        node->bytes = part.box.volume();
        node->manner.pitched = !part.box.is_run();
        if (part.box.is_run()) node->run = part;
      }
      return stream.watched(
          [&] { return Work{Work::Kind::copy, part.box.volume(), from.in_host_memory, to.in_host_memory}; },
          [&] { return target.copy(part); });
    });
  };
  in_parts_for_backend({direction, from.address, to.address, box, from.pitches, to.pitches},
                       stream.device().driver->capabilities().most_rows, enqueue);
}

}  // namespace gantry::detail
