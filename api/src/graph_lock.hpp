#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "backends/contract/graph.hpp"

namespace gantry::detail {

/// Orders the uses of one graph of a backend's. All wrappers of its handle share it.
class GraphLock : public std::enable_shared_from_this<GraphLock> {
 public:
  GraphLock() = default;
  GraphLock(const GraphLock&) = delete;
  GraphLock& operator=(const GraphLock&) = delete;
  ~GraphLock();

  /// The one that the handle's owner or other wrappers have, or else a new one.
  static std::shared_ptr<GraphLock> of(backend::Handle handle);
  /// From now on `of(handle)` gives this one.
  void publish(backend::Handle handle);

  /// Destroying an executable is a use of its graph: NVIDIA's driver links the two, and crashes if another thread
  /// instantiates or destroys the graph meanwhile. So it takes the mutex, and is put off during a capture into it.
  void destroy(std::unique_ptr<backend::Executable> executable) noexcept;

  // These need the mutex.
  bool is_capturing() const noexcept { return is_capturing_; }
  void begin_capture() noexcept { is_capturing_ = true; }
  void end_capture() noexcept;

  std::mutex mutex;

 private:
  /// Null unless published.
  backend::Handle handle_ = 0;
  bool is_capturing_ = false;
  /// To be destroyed as the capture ends.
  std::vector<std::unique_ptr<backend::Executable>> spent_;
};

}  // namespace gantry::detail
