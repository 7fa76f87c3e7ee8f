#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "profiler/collection/event_log.hpp"
#include "profiler/collection/session.hpp"
#include "profiler/collection/work_timer.hpp"

namespace gantry::profiler {

class TraceSession final : public Session {
 public:
  explicit TraceSession(const TraceOptions& options) : log_(options.max_bytes) {}

  void attach(detail::DeviceState& device) override;
  void detach(detail::DeviceState& device) noexcept override;
  Profile finish() override;
  bool wants(const detail::DeviceState& /*device*/) const override { return true; }
  bool has_begun() const override { return has_begun_; }
  TraceSession* as_trace() noexcept override { return this; }

  /// Makes this moment the trace's start, rather than that of its making.
  void start() noexcept { start_ = backend::host_time(); }

  // As in `detail::Watcher`. What they return keeps the session.
  static detail::Watcher::Call begin_call(const std::shared_ptr<TraceSession>& session, const char* name) noexcept;
  static detail::Watcher::Call begin_range(const std::shared_ptr<TraceSession>& session, std::string_view name);
  static std::function<void()> share(const std::shared_ptr<TraceSession>& session, const std::function<void()>& task);
  backend::Status enqueue(const detail::StreamState& stream, backend::Stream& target, const detail::Work& work,
                          const std::function<backend::Status()>& enqueue);
  void mark(std::string_view name) noexcept;

 private:
  class Call;

  struct VendorTrace {
    std::unique_ptr<backend::ActivitySink> sink;
    /// Null if the vendor's library is missing.
    std::unique_ptr<backend::Tracing> tracing;
  };

  // These need `attaching_`.
  bool is_traced_by_vendor(detail::DeviceState& device);
  void attach_locked(detail::DeviceState& device);
  void detach_locked(detail::DeviceState& device) noexcept;

  std::shared_ptr<WorkTimer> timer_of(const detail::DeviceState& device);

  EventLog log_;
  std::chrono::nanoseconds start_ = backend::host_time();
  std::atomic<std::uint64_t> ids_{0};
  std::atomic<bool> has_begun_{false};

  std::mutex attaching_;
  bool is_finished_ = false;
  std::optional<Error> failure_;
  std::vector<detail::DeviceState*> devices_;
  std::map<const detail::Backend*, VendorTrace> vendors_;

  std::mutex timers_mutex_;
  std::map<const detail::DeviceState*, std::shared_ptr<WorkTimer>> timers_;
};

/// Null unless it is one.
inline std::shared_ptr<TraceSession> as_trace(const std::shared_ptr<Session>& session) {
  TraceSession* trace = session ? session->as_trace() : nullptr;
  return trace != nullptr ? std::shared_ptr<TraceSession>(session, trace) : nullptr;
}

}  // namespace gantry::profiler
