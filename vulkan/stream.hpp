#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "backends/contract/stream.hpp"
#include "base/lazy.hpp"
#include "vulkan/copy_lane.hpp"
#include "vulkan/event.hpp"
#include "vulkan/graph.hpp"
#include "vulkan/memory.hpp"
#include "vulkan/recorder.hpp"
#include "vulkan/reports.hpp"
#include "vulkan/scheduler.hpp"
#include "vulkan/texture_table.hpp"

namespace gantry::vulkan {

/// What a device's streams share.
struct Services {
  Services(const Adapter& adapter, backend::LogFunction log, backend::Cache& cache, const DeviceDescription* borrowed);

  Context context;
  Allocator allocator{context};
  Timestamps timestamps{context};
  std::unique_ptr<backend::Memory> byte_values;
  Reports reports;
  Lazy<TextureTable> textures;
  Scheduler scheduler{context, reports};
};

/// Gathers commands into batches. A submission costs several launches, so a command is submitted at once only if the
/// stream is idle. Otherwise it joins the open batch, which goes when it is full, when something must wait for it, or
/// when the work before it ends.
class Stream final : public backend::Stream, backend::Labels {
 public:
  Stream(Services& services, int priority);
  ~Stream() override { scheduler_.detach(lane_); }

  int priority() const noexcept override { return priority_; }

  Status launch(const backend::Launch& launch) noexcept override;
  Status copy(const backend::Copy& copy) noexcept override;
  Status fill(const backend::Fill& fill) noexcept override;
  Status call(const backend::HostCall& call) noexcept override;
  Status replay(backend::Executable& executable) noexcept override;
  Status upload(backend::Executable& executable) noexcept override;
  Status record(backend::Event& event) noexcept override;
  Status wait(backend::Event& event) noexcept override;
  Status bracket(backend::Event& start, backend::Event& end, const std::function<Status()>& enqueue,
                 bool& recorded) override;
  backend::Labels* labels() noexcept override { return recorder_.has_labels() ? this : nullptr; }
  Status query(bool& idle) noexcept override;
  Status peek(bool& idle) noexcept override;
  Status mark(backend::Event& event) noexcept override;
  Status synchronize() noexcept override;
  Status begin_capture(const backend::CaptureRequest& request) noexcept override;
  Status end_capture(std::unique_ptr<backend::Graph>& graph) noexcept override;
  Status capture_info(CaptureInfo& info) noexcept override;
  Status capture_leaves(std::vector<backend::Node>& leaves) noexcept override;
  Status mark_capture(std::unique_ptr<backend::CapturePoint>& point) noexcept override;
  Status follow(backend::CapturePoint& point) noexcept override;
  void leave_capture() noexcept override { cursor_ = {}; }

  Status copy(const ImageTransfer& transfer) noexcept;
  /// Outside a capture.
  Status prepare(VkImage image) noexcept;
  // Likewise. The point of a wait is reached once the signal is known to be submitted.
  void signal(const TimelineValue& signalled);
  void wait(const TimelineValue& awaited, SharedPoint point);

  Queue& queue() const noexcept { return *lane_.queue; }
  backend::Handle native_handle(std::uint32_t part) noexcept override {
    is_exposed_ = true;
    return part == 0 ? as_handle(queue().handle) : as_handle(services_.context.queue_mutex);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// A step that has been pushed, with what to recycle when it is done.
  struct Batch {
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    std::size_t commands = 0;
    std::vector<std::shared_ptr<const Timestamp>> timestamps{};
    SharedPoint done{};
    std::vector<std::shared_ptr<const BoundSets>> sets{};
  };

  /// Events for the next command to record, in its own batch, so that no submission comes between them.
  struct Bracket {
    Event& start;
    Event& end;
    bool has_started = false;
  };

  Status set_labels(const std::vector<std::string>& labels) noexcept override;

  template <class Command>
  void enqueue(const Command& command);
  template <class Command>
  void record_in_batch(const Command& command);
  template <class Command>
  void add_to_batch(const Command& command);
  void copy_aside(const Transfer& transfer, bool uploads);
  void record_shared(SharedRecords& records);
  SharedPoint flushed_tail();

  // These need the lock.
  void make_room(Lock& lock);
  void open_batch();
  /// In the open batch.
  void stamp(Event& event);
  /// In a batch that is then closed.
  void stamp_now(Event& event, Lock& lock);
  void close_batch();
  void push(Step step, Batch batch);
  /// To the lane, which first learns of a copy that it must wait for.
  void send(Step step);
  const SharedPoint& end_of_batch();
  void await(const SharedPoint& point);
  const SharedPoint& tail();

  Services& services_;
  Scheduler& scheduler_;
  const int priority_;
  // Only the core's calls touch these three, and it serialises them.
  Cursor cursor_;
  std::unique_ptr<Graph> new_graph_;
  Bracket* bracket_ = nullptr;

  /// Keeps the queue's watcher, and callers of `synchronize`, apart from the thread that is enqueueing.
  std::mutex mutex_;
  CommandPool pool_;
  Recorder recorder_;
  Batch open_;
  std::deque<Batch> pushed_;
  std::size_t pushed_commands_ = 0;
  std::size_t unbatched_waits_ = 0;
  std::vector<VkCommandBuffer> spare_;
  /// Reached when all pushed steps are done. Null after a wait, until one is needed.
  SharedPoint tail_;
  Lane lane_;
  std::array<std::optional<CopyLane>, 2> copy_lanes_;
  /// The end of the latest copy on those, until a step has followed it.
  SharedPoint aside_;
  /// Other code may order its work against the stream's by the queue alone.
  std::atomic<bool> is_exposed_{false};
};

}  // namespace gantry::vulkan
