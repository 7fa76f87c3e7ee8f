#include "api/src/reclaim.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "api/src/stream_state.hpp"

namespace gantry::detail {
namespace {

bool any_capture(DeviceState& device) {
  return device.captures.any_capture() ||
         std::ranges::any_of(device.ledger.streams(), &StreamState::in_foreign_capture);
}

}  // namespace

void reclaim(DeviceState& device, Frees frees) {
  // Destroying a graph releases what it retained, so go round until nothing more comes of it.
  for (bool more = true; more;) {
    for (const auto& stream : device.ledger.streams()) stream->advance();
    if (!device.ledger.sweep() && frees != Frees::now) return;
    if (any_capture(device)) return;
    more = !device.ledger.take_garbage(frees).empty();
  }
  if (frees == Frees::now) device.events.clear();
}

void wait_for_all(DeviceState& device) {
  std::vector<std::pair<std::shared_ptr<StreamState>, std::uint64_t>> targets;
  for (auto& stream : device.ledger.streams()) {
    const std::uint64_t count = stream->timeline().now();
    targets.emplace_back(std::move(stream), count);
  }
  std::erase_if(targets, [](const auto& target) { return target.first->wait_for(target.second); });

  // What is left is capturing, or was borrowed and given back without a marker.
  if (!std::ranges::all_of(targets, [](const auto& target) { return target.first->is_detached(); })) return;
  if (!device.captures.unless_capturing([&] { device.check(device.driver->synchronize()); })) return;
  for (const auto& [stream, count] : targets) stream->timeline().complete(count);
}

}  // namespace gantry::detail
