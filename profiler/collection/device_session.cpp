// Measuring and sampling, which are each of one device.

#include <mutex>

#include "profiler/analysis/metrics.hpp"
#include "profiler/analysis/samples.hpp"
#include "profiler/collection/draining.hpp"
#include "profiler/collection/hub.hpp"

namespace gantry {
namespace profiler {
namespace {

using namespace detail;

constexpr std::size_t most_launches = std::size_t{1} << 16U;
constexpr unsigned shortest_period = 5;
constexpr unsigned longest_period = 31;

struct Measuring {
  using Records = backend::CounterRecords;
  static constexpr Feature feature = Feature::hardware_metrics;
  static constexpr const char* doing = "measuring kernels";

  backend::Status begin(backend::Profiling& profiling,
                        std::unique_ptr<backend::Collection<Records>>& collection) const {
    return profiling.count(counters_for(options), options.max_launches, collection);
  }
  Metrics analyse(const Records& records, const std::string& device) const {
    return to_metrics(records, options, device);
  }

  MetricsOptions options;
};

struct Sampling {
  using Records = backend::SampleRecords;
  static constexpr Feature feature = Feature::pc_sampling;
  static constexpr const char* doing = "sampling kernels";

  backend::Status begin(backend::Profiling& profiling,
                        std::unique_ptr<backend::Collection<Records>>& collection) const {
    return profiling.sample(options.period_log2, collection);
  }
  Samples analyse(const Records& records, const std::string& device) const {
    return to_samples(records, options, device);
  }

  SampleOptions options;
};

void require_offered(const DeviceState& device, Feature feature, const char* doing) {
  if (device.supports(feature)) return;
  backend::Profiling* profiling = device.driver->profiling();
  fail(ErrorCode::unsupported, doing, " needs Feature::", name(feature), ", which ", device.label, " lacks",
       profiling != nullptr ? ", since " + profiling->obstacle(feature) : "; only CUDA has it");
}

template <class Mode>
class DeviceSession final : public Session {
 public:
  DeviceSession(Mode mode, Target target) : mode_(std::move(mode)), target_(std::move(target)) {
    if (target_.device != nullptr) require_offered(*target_.device, Mode::feature, Mode::doing);
  }

  bool wants(const DeviceState& device) const override {
    return target_.device != nullptr ? &device == target_.device : target_.id.empty() || target_.id == device.id;
  }

  void attach(DeviceState& device) override {
    const std::lock_guard lock(mutex_);
    if (device_ != nullptr && device_ != &device && device_->id == device.id) has_missed_context_ = true;
    if (is_decided_) return;
    has_begun_ = true;
    // Where any device will do, a later one may.
    is_decided_ = device.supports(Mode::feature) || !target_.id.empty();
    try {
      require_offered(device, Mode::feature, Mode::doing);
      device.check(mode_.begin(*device.driver->profiling(), collection_));
      device_ = &device;
      failure_.reset();
    } catch (const Error& error) {
      failure_ = error;
      if (is_decided_) throw;
    }
  }

  void detach(DeviceState& device) noexcept override {
    std::unique_lock lock(mutex_);
    if (&device == device_) stop(lock, drain);
  }

  Profile finish() override {
    std::unique_lock lock(mutex_);
    is_decided_ = true;
    stop(lock, drain_unless_ending);
    if (failure_) throw Error(*failure_);
    if (device_ == nullptr) fail(ErrorCode::invalid_state, "the device ended before ", Mode::doing, " could begin");
    auto result = mode_.analyse(records_, device_->id);
    if (has_missed_context_)
      result.notes.push_back(text::join("only the first context on ", device_->id, " is here, and it had others"));
    return result;
  }

  bool has_begun() const override { return has_begun_; }
  bool wants_line_info() const noexcept override { return Mode::feature == Feature::pc_sampling; }

 private:
  void stop(std::unique_lock<std::mutex>& lock, std::optional<Error> (&wait)(DeviceState&) noexcept) noexcept {
    if (!collection_) return;
    lock.unlock();
    std::optional<Error> failure = wait(*device_);
    lock.lock();
    const auto collection = std::move(collection_);
    if (!collection) return;
    if (failure) {
      failure_ = std::move(failure);
    } else if (!is_usable(*device_)) {
      failure_.emplace(ErrorDetails{ErrorCode::invalid_state, "other code reset the device meanwhile"});
    } else if (const backend::Status status = collection->finish(records_); !status.ok()) {
      failure_.emplace(std::move(status.failure()));
    }
  }

  const Mode mode_;
  const Target target_;
  std::atomic<bool> has_begun_{false};
  std::mutex mutex_;
  bool is_decided_ = false;
  bool has_missed_context_ = false;
  DeviceState* device_ = nullptr;
  std::unique_ptr<backend::Collection<typename Mode::Records>> collection_;
  typename Mode::Records records_;
  std::optional<Error> failure_;
};

template <class Result, class Options>
Result run_on(Device device, const std::function<void()>& work, const Options& options, Location where) {
  const auto session = enter(nullptr, where, [&] { return make_session(options, {&usable(Access::state(device))}); });
  return std::get<Result>(run_session(session, work, where));
}

}  // namespace

std::shared_ptr<Session> make_session(const MetricsOptions& options, const Target& target) {
  if (options.max_launches == 0 || options.max_launches > most_launches) {
    fail(ErrorCode::invalid_argument, "the most launches to measure is ", options.max_launches,
         "; use a number from 1 to ", most_launches);
  }
  if (options.preset != MetricPreset::overview && options.preset != MetricPreset::memory)
    fail(ErrorCode::invalid_argument, "there is no such preset of metrics");
  return std::make_shared<DeviceSession<Measuring>>(Measuring{options}, target);
}

std::shared_ptr<Session> make_session(const SampleOptions& options, const Target& target) {
  if (options.period_log2 < shortest_period || options.period_log2 > longest_period) {
    fail(ErrorCode::invalid_argument, "the period of sampling is 2^", options.period_log2,
         " cycles; use an exponent from ", shortest_period, " to ", longest_period);
  }
  return std::make_shared<DeviceSession<Sampling>>(Sampling{options}, target);
}

}  // namespace profiler

profiler::Metrics detail::measure(Device device, const std::function<void()>& work,
                                  const profiler::MetricsOptions& options, Location where) {
  return profiler::run_on<profiler::Metrics>(device, work, options, where);
}

profiler::Samples detail::sample(Device device, const std::function<void()>& work,
                                 const profiler::SampleOptions& options, Location where) {
  return profiler::run_on<profiler::Samples>(device, work, options, where);
}

}  // namespace gantry
