#include "api/src/graph_lock.hpp"

#include <unordered_map>
#include <utility>

namespace gantry::detail {
namespace {

/// For the whole process, since a graph's handle belongs to no device. An entry may outlive its graph, and then a later
/// one at that address shares the lock, which does no harm.
struct Published {
  std::mutex mutex;
  std::unordered_map<backend::Handle, std::weak_ptr<GraphLock>> locks;
};

Published& published() {
  static auto* const instance = new Published;
  return *instance;
}

}  // namespace

GraphLock::~GraphLock() {
  if (handle_ == 0) return;
  Published& all = published();
  const std::lock_guard lock(all.mutex);
  const auto found = all.locks.find(handle_);
  if (found != all.locks.end() && found->second.expired()) all.locks.erase(found);
}

std::shared_ptr<GraphLock> GraphLock::of(backend::Handle handle) {
  auto fresh = std::make_shared<GraphLock>();
  Published& all = published();
  const std::lock_guard lock(all.mutex);
  std::weak_ptr<GraphLock>& entry = all.locks[handle];
  if (auto known = entry.lock()) return known;
  entry = fresh;
  fresh->handle_ = handle;
  return fresh;
}

void GraphLock::publish(backend::Handle handle) {
  Published& all = published();
  const std::lock_guard lock(all.mutex);
  if (handle_ != 0 || handle == 0) return;
  all.locks[handle] = weak_from_this();
  handle_ = handle;
}

void GraphLock::destroy(std::unique_ptr<backend::Executable> executable) noexcept {
  const std::lock_guard lock(mutex);
  if (is_capturing_) static_cast<void>(backend::guarded([&] { spent_.push_back(std::move(executable)); }));
  executable = nullptr;
}

void GraphLock::end_capture() noexcept {
  is_capturing_ = false;
  spent_.clear();
}

}  // namespace gantry::detail
