#pragma once

#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/os/shared_memory.hpp"
#include "vulkan/scheduler.hpp"

namespace gantry::vulkan {

/// The records of an event that several processes have, numbered and marked done in memory of the host. A semaphore
/// would not do: records on several streams end in any order, and a submitted wait for another process would block all
/// the streams of its queue.
///
/// If a process ends with a record pending, a wait for that on the host throws, and one in a stream loses the device.
class SharedRecords {
 public:
  static os::Descriptor create_file();

  SharedRecords(Scheduler& scheduler, const os::Descriptor& file);
  SharedRecords(const SharedRecords&) = delete;
  SharedRecords& operator=(const SharedRecords&) = delete;
  ~SharedRecords();

  /// Makes a new record the latest. The result marks it done. Waits while thousands of records have followed one that
  /// is pending.
  backend::HostCall begin_record();

  bool is_latest_done() const;
  void wait_for_latest(WaitMode mode) const;
  /// A point that is reached when the latest record is done; null if it is already.
  SharedPoint point_of_latest(Queue& queue);

 private:
  struct Board;
  /// Its number, and below that the member of the board that made it. 0 stands for none.
  using Record = std::uint64_t;

  /// Throws if it never will be.
  bool is_done(Record record) const;
  void wait_for(Record record, WaitMode mode) const;
  void watch() noexcept;

  Scheduler& scheduler_;
  const os::FileMapping mapping_;
  Board& board_;
  const os::Presence presence_;

  std::mutex mutex_;
  std::vector<std::pair<Record, SharedPoint>> awaited_;
  bool stopping_ = false;
  std::thread watcher_;
};

}  // namespace gantry::vulkan
