#include "profiler/collection/hub.hpp"

#include <atomic>
#include <mutex>

#include "api/src/backend.hpp"
#include "api/src/reclaim.hpp"
#include "profiler/collection/annotations.hpp"
#include "profiler/collection/draining.hpp"
#include "profiler/collection/trace_session.hpp"

namespace gantry::profiler {
namespace {

using namespace detail;

class Hub final : public Watcher {
 public:
  void begin(std::shared_ptr<Session> session, const char* owner, void (*announce)()) {
    const std::lock_guard lock(mutex_);
    if (session_) fail(ErrorCode::invalid_state, "profiles cannot be nested, and ", owner_, " is running");
    session_ = std::move(session);
    owner_ = owner;
    announce_ = announce;
    current_watcher = this;
  }

  void end() noexcept {
    std::shared_ptr<Session> destroyed_after_unlocking;
    const std::lock_guard lock(mutex_);
    destroyed_after_unlocking.swap(session_);
    if (!is_annotating_) current_watcher = nullptr;
  }

  void begin_annotating() {
    const std::lock_guard lock(mutex_);
    is_annotating_ = true;
    current_watcher = this;
  }

  bool is_annotating() const noexcept { return is_annotating_; }

  std::shared_ptr<Session> session() const {
    const std::lock_guard lock(mutex_);
    return session_;
  }

  Call begin_call(const char* name) noexcept override {
    const std::shared_ptr<TraceSession> trace = as_trace(session());
    return trace ? TraceSession::begin_call(trace, name) : nullptr;
  }

  std::function<void()> share(const std::function<void()>& task) override {
    const std::shared_ptr<TraceSession> trace = as_trace(session());
    return trace ? TraceSession::share(trace, task) : task;
  }

  backend::Status enqueue(const StreamState& stream, backend::Stream& target, const Work& work,
                          const std::function<backend::Status()>& enqueue) override {
    if (backend::Labels* labels = is_annotating_ ? target.labels() : nullptr) {
      if (backend::Status status = labels->set_labels(open_ranges()); !status.ok()) return status;
    }
    const std::shared_ptr<TraceSession> trace = as_trace(session());
    return trace ? trace->enqueue(stream, target, work, enqueue) : enqueue();
  }

  void opened(DeviceState& device) noexcept override {
    // The program must go on as it would have. A session keeps its failure, and throws that as it finishes.
    const backend::Status status = backend::guarded([&] {
      collect_if_started(device);
      if (const std::shared_ptr<Session> current = session(); current && current->wants(device)) {
        if (const auto announce = announce_.exchange(nullptr)) announce();
        current->attach(device);
      }
    });
    if (!status.ok()) log(LogLevel::error, text::join("cannot profile: ", text::summary(status.failure())));
  }

  void leaving(DeviceState& device) noexcept override {
    if (const std::shared_ptr<Session> current = session()) current->detach(device);
  }

  bool wants_line_info() noexcept override {
    const std::shared_ptr<Session> current = session();
    return current && current->wants_line_info();
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Session> session_;
  const char* owner_ = "";
  std::atomic<void (*)()> announce_{nullptr};
  std::atomic<bool> is_annotating_{false};
};

Hub& hub() {
  static auto* const instance = new Hub;
  return *instance;
}

/// Ends the session however its scope is left.
class Running {
 public:
  explicit Running(std::shared_ptr<Session> session) : session_(std::move(session)) {
    begin_session(session_, "one that this process began");
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    if (session_ && is_running()) static_cast<void>(backend::guarded([&] { session_->finish(); }));
    end_session();
  }

  Profile finish() { return std::exchange(session_, nullptr)->finish(); }

 private:
  std::shared_ptr<Session> session_;
};

}  // namespace

void begin_session(std::shared_ptr<Session> session, const char* owner, void (*announce)()) {
  hub().begin(std::move(session), owner, announce);
}

void end_session() noexcept { hub().end(); }

std::shared_ptr<Session> current_session() { return hub().session(); }

void begin_annotating() { hub().begin_annotating(); }

bool is_annotating() noexcept { return hub().is_annotating(); }

std::vector<DeviceState*> live_devices() {
  std::vector<DeviceState*> devices;
  for (const auto& backend : all_backends()) std::ranges::copy(backend->live_devices(), std::back_inserter(devices));
  return devices;
}

Profile run_session(const std::shared_ptr<Session>& session, const std::function<void()>& work, Location where) {
  std::unique_ptr<Running> running;
  enter(nullptr, where, [&] {
    running = std::make_unique<Running>(session);
    for (DeviceState* device : live_devices()) {
      // It must not end meanwhile.
      const std::lock_guard lock(device->ending);
      if (!session->wants(*device) || !is_usable(*device)) continue;
      refuse_own_capture(*device);
      wait_for_all(*device);
      session->attach(*device);
    }
    if (TraceSession* trace = session->as_trace()) trace->start();
  });
  work();
  return enter(nullptr, where, [&] { return running->finish(); });
}

}  // namespace gantry::profiler
