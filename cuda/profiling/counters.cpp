#include "cuda/profiling/counters.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "backends/driver/stream.hpp"
#include "cuda/profiling/activity.hpp"
#include "cuda/profiling/metric_set.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

using backend::CounterRecords;

struct LaunchCall {
  CUpti_CallbackId id;
  CUstream (*stream)(const void* parameters);
  bool is_per_thread;
  bool is_graph = false;
};

template <class Parameters>
CUstream stream_of(const void* parameters) {
  const auto& given = *static_cast<const Parameters*>(parameters);
  if constexpr (requires { given.config; }) {
    return given.config != nullptr ? given.config->hStream : nullptr;
  } else {
    return given.hStream;
  }
}

/// The runtime's launches come through these too.
constexpr auto launch_calls = std::to_array<LaunchCall>({
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, stream_of<cuLaunchKernel_params>, false},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz, stream_of<cuLaunchKernel_ptsz_params>, true},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, stream_of<cuLaunchKernelEx_params>, false},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz, stream_of<cuLaunchKernelEx_ptsz_params>, true},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel, stream_of<cuLaunchCooperativeKernel_params>, false},
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz, stream_of<cuLaunchCooperativeKernel_ptsz_params>, true},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, stream_of<cuGraphLaunch_params>, false, true},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz, stream_of<cuGraphLaunch_ptsz_params>, true, true},
});

/// CUPTI's range profiler on a context. While it is started, it replays each kernel as a range of its own.
class Ranges {
 public:
  Ranges(CUcontext context, const MetricSet& metrics, std::size_t most) {
    const Cupti& api = cupti();
    const char* const doing = "setting up the GPU's counters";
    auto enable = GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_Enable_Params);
    enable.ctx = context;
    api.check(api.enable_ranges(&enable), doing);
    object_.reset(enable.pRangeProfilerObject);

    std::vector<const char*> names = metrics.names();
    auto size = with_object(GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params));
    size.pMetricNames = names.data();
    size.numMetrics = names.size();
    size.maxNumOfRanges = most;
    size.maxNumRangeTreeNodes = static_cast<std::uint32_t>(most);
    api.check(api.counter_data_size(&size), doing);
    data_.resize(size.counterDataSize);

    auto clear = with_object(GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params));
    auto settings = with_object(GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_SetConfig_Params));
    clear.counterDataSize = settings.counterDataImageSize = data_.size();
    clear.pCounterData = settings.pCounterDataImage = data_.data();
    settings.configSize = metrics.configuration().size();
    settings.pConfig = metrics.configuration().data();
    settings.range = CUPTI_AutoRange;
    settings.replayMode = CUPTI_KernelReplay;
    settings.maxRangesPerPass = 1;
    settings.numNestingLevels = settings.minNestingLevel = settings.targetNestingLevel = 1;
    api.check(api.clear_counter_data(&clear), doing);
    api.check(api.configure_ranges(&settings), doing);
  }

  void start() {
    auto start = with_object(GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_Start_Params));
    cupti().check(cupti().start_ranges(&start), "starting the GPU's counters");
  }

  /// Returns how many ranges there are.
  std::size_t stop() {
    const char* const doing = "reading the GPU's counters";
    auto stop = with_object(GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_Stop_Params));
    auto decode = with_object(GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_DecodeData_Params));
    auto count = GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params);
    count.pCounterDataImage = data_.data();
    count.counterDataImageSize = data_.size();
    cupti().check(cupti().stop_ranges(&stop), doing);
    cupti().check(cupti().decode_ranges(&decode), doing);
    cupti().check(cupti().range_count(&count), doing);
    return count.numTotalRanges;
  }

  std::span<const std::uint8_t> data() const noexcept { return data_; }

 private:
  struct Disable {
    void operator()(CUpti_RangeProfiler_Object* object) const noexcept {
      auto disable = GANTRY_CUPTI_PARAMETERS(CUpti_RangeProfiler_Disable_Params);
      disable.pRangeProfilerObject = object;
      cupti().disable_ranges(&disable);
    }
  };

  template <class Parameters>
  Parameters with_object(Parameters parameters) const noexcept {
    parameters.pRangeProfilerObject = object_.get();
    return parameters;
  }

  std::vector<std::uint8_t> data_;
  std::unique_ptr<CUpti_RangeProfiler_Object, Disable> object_;
};

/// The shapes of the launches that are measured, which only CUPTI's trace has for every way of launching.
class Shapes final : public backend::ActivitySink {
 public:
  void expect(std::uint32_t correlation) {
    const std::lock_guard lock(mutex_);
    shapes_.try_emplace(correlation);
  }

  void take(const backend::Activity& activity) noexcept override {
    const std::lock_guard lock(mutex_);
    const auto found = shapes_.find(activity.correlation);
    if (found != shapes_.end() && !found->second) found->second = activity;
  }

  void lose(std::uint64_t /*count*/) noexcept override {}

  void complete(CounterRecords::Launch& launch, std::uint32_t correlation) {
    const std::lock_guard lock(mutex_);
    const std::optional<backend::Activity>& shape = shapes_[correlation];
    if (!shape) return;
    launch.grid = shape->grid;
    launch.block = shape->block;
    launch.registers = shape->registers;
    launch.stream = shape->track;
  }

 private:
  std::mutex mutex_;
  std::map<std::uint32_t, std::optional<backend::Activity>> shapes_;
};

struct ScopedLaunches {
  ScopedLaunches() noexcept { Vendor::launches_are_replayed = true; }
  ScopedLaunches(const ScopedLaunches&) = delete;
  ScopedLaunches& operator=(const ScopedLaunches&) = delete;
  ~ScopedLaunches() { Vendor::launches_are_replayed = false; }
};

/// The profiler is started only round each launch that is to be measured, and launches take turns. If it were left on,
/// it would replay kernels past the limit, and of a graph it would run the first node alone.
class Counting final : public backend::Collection<CounterRecords> {
 public:
  Counting(CUcontext context, CUdevice device, std::span<const std::string> metrics, std::size_t most_launches)
      : context_(context), most_launches_(most_launches), metrics_(context, device, metrics) {
    constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
    feed_.emplace(shapes_, kinds);
    ranges_.emplace(context, metrics_, most_launches);
    subscription_.listen([this](CUpti_CallbackDomain, CUpti_CallbackId id, const void* details) {
      const auto& call = *static_cast<const CUpti_CallbackData*>(details);
      call.callbackSite == CUPTI_API_ENTER ? enter(*std::ranges::find(launch_calls, id, &LaunchCall::id), call)
                                           : leave(call);
    });
    for (const LaunchCall& call : launch_calls) subscription_.enable(CUPTI_CB_DOMAIN_DRIVER_API, call.id);
  }

  ~Counting() override {
    close();
    const Vendor::Scope scope(context_);
    ranges_.reset();
  }

  backend::Status finish(CounterRecords& records) noexcept override {
    close();
    if (!failure_.ok()) return std::move(failure_);
    return backend::guarded([&] {
      feed_.reset();
      records = {metrics_.descriptions(), metrics_.passes(), {}, skipped_, skipped_graphs_};
      for (const Measured& measured : measured_) {
        CounterRecords::Launch launch{measured.symbol, metrics_.evaluate(ranges_.value().data(), measured.range)};
        shapes_.complete(launch, measured.correlation);
        records.launches.push_back(std::move(launch));
      }
    });
  }

 private:
  struct Measured {
    std::string symbol;
    std::uint32_t correlation;
    std::size_t range;
  };

  /// What this thread's launch is at, from its start to its end.
  enum class Turn { none, skipping, measuring };

  void close() noexcept {
    {
      const std::lock_guard lock(turns_);
      is_closed_ = true;
    }
    subscription_.stop_listening();
  }

  bool runs_here(const LaunchCall& kind, const CUpti_CallbackData& call) const {
    CUstream stream = kind.stream(call.functionParams);
    if (stream == nullptr && kind.is_per_thread) stream = CU_STREAM_PER_THREAD;
    CUcontext context = nullptr;
    return driver::capture_of<Vendor>(stream).status == CaptureStatus::none &&
           Vendor::api.stream_get_context(stream, &context) == CUDA_SUCCESS && context == context_;
  }

  void enter(const LaunchCall& kind, const CUpti_CallbackData& call) {
    if (turn != Turn::none || !runs_here(kind, call)) return;
    // Other code's launch, whose end CUPTI might never report.
    if (!kind.is_graph && Vendor::current() != context_) {
      ++skipped_;
      return;
    }
    std::unique_lock lock(turns_);
    if (is_closed_) return;
    turn = Turn::skipping;
    if (kind.is_graph) {
      ++skipped_graphs_;
    } else if (range_count_ >= most_launches_ || !failure_.ok()) {
      ++skipped_;
    } else {
      failure_ = backend::guarded([&] {
        shapes_.expect(call.correlationId);
        ranges_.value().start();
        turn = Turn::measuring;
      });
    }
    std::ignore = lock.release();
  }

  void leave(const CUpti_CallbackData& call) {
    const Turn was = std::exchange(turn, Turn::none);
    if (was == Turn::none) return;
    const std::lock_guard lock(turns_, std::adopt_lock);
    if (was != Turn::measuring) return;
    failure_ = backend::guarded([&] {
      const std::size_t range = std::exchange(range_count_, ranges_.value().stop());
      if (*static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) return;
      if (range_count_ != range + 1) {
        ++skipped_;
      } else {
        measured_.push_back({call.symbolName != nullptr ? call.symbolName : "", call.correlationId, range});
      }
    });
  }

  static inline thread_local Turn turn = Turn::none;

  ScopedLaunches scoped_launches_;
  CUcontext context_;
  const std::size_t most_launches_;
  Subscription subscription_;
  const MetricSet metrics_;
  Shapes shapes_;
  std::optional<ActivityFeed> feed_;
  std::optional<Ranges> ranges_;

  /// Held from the start of a launch to its end. It guards the rest.
  std::mutex turns_;
  bool is_closed_ = false;
  backend::Status failure_;
  std::size_t range_count_ = 0;
  std::vector<Measured> measured_;
  std::atomic<std::uint64_t> skipped_{0};
  std::uint64_t skipped_graphs_ = 0;
};

}  // namespace

std::unique_ptr<backend::Collection<CounterRecords>> begin_counting(CUcontext context, CUdevice device,
                                                                    std::span<const std::string> metrics,
                                                                    std::size_t most_launches) {
  return std::make_unique<Counting>(context, device, metrics, most_launches);
}

}  // namespace gantry::cuda
