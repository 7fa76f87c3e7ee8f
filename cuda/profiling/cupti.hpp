#pragma once

#include <cupti.h>
#include <cupti_pcsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

// Each row has our name, and CUPTI's.
// clang-format off
#define GANTRY_CUPTI_TRACING(X)                                         \
  X(version, cuptiGetVersion)                                           \
  X(result_name, cuptiGetResultString)                                  \
  X(subscribe, cuptiSubscribe)                                          \
  X(unsubscribe, cuptiUnsubscribe)                                      \
  X(finalize, cuptiFinalize)                                            \
  X(enable_callback, cuptiEnableCallback)                               \
  X(enable_all_domains, cuptiEnableAllDomains)                          \
  X(callback_name, cuptiGetCallbackName)                                \
  X(set_thread_ids, cuptiSetThreadIdType)                               \
  X(set_clock, cuptiActivityRegisterTimestampCallback)                  \
  X(set_buffers, cuptiActivityRegisterCallbacks)                        \
  X(enable_activity, cuptiActivityEnable)                               \
  X(disable_activity, cuptiActivityDisable)                             \
  X(next_record, cuptiActivityGetNextRecord)                            \
  X(dropped_records, cuptiActivityGetNumDroppedRecords)                 \
  X(flush, cuptiActivityFlushAll)

#define GANTRY_CUPTI_COUNTING(X)                                        \
  X(start_profiler, cuptiProfilerInitialize)                            \
  X(end_profiler, cuptiProfilerDeInitialize)                            \
  X(chip_name, cuptiDeviceGetChipName)                                  \
  X(available_counters, cuptiProfilerGetCounterAvailability)            \
  X(start_host, cuptiProfilerHostInitialize)                            \
  X(end_host, cuptiProfilerHostDeinitialize)                            \
  X(metric_properties, cuptiProfilerHostGetMetricProperties)            \
  X(add_metrics, cuptiProfilerHostConfigAddMetrics)                     \
  X(configuration_size, cuptiProfilerHostGetConfigImageSize)            \
  X(configuration, cuptiProfilerHostGetConfigImage)                     \
  X(pass_count, cuptiProfilerHostGetNumOfPasses)                        \
  X(evaluate, cuptiProfilerHostEvaluateToGpuValues)                     \
  X(enable_ranges, cuptiRangeProfilerEnable)                            \
  X(disable_ranges, cuptiRangeProfilerDisable)                          \
  X(counter_data_size, cuptiRangeProfilerGetCounterDataSize)            \
  X(clear_counter_data, cuptiRangeProfilerCounterDataImageInitialize)   \
  X(configure_ranges, cuptiRangeProfilerSetConfig)                      \
  X(start_ranges, cuptiRangeProfilerStart)                              \
  X(stop_ranges, cuptiRangeProfilerStop)                                \
  X(decode_ranges, cuptiRangeProfilerDecodeData)                        \
  X(range_count, cuptiRangeProfilerGetCounterDataInfo)

#define GANTRY_CUPTI_SAMPLING(X)                                        \
  X(enable_sampling, cuptiPCSamplingEnable)                             \
  X(disable_sampling, cuptiPCSamplingDisable)                           \
  X(configure_sampling, cuptiPCSamplingSetConfigurationAttribute)       \
  X(start_sampling, cuptiPCSamplingStart)                               \
  X(stop_sampling, cuptiPCSamplingStop)                                 \
  X(take_samples, cuptiPCSamplingGetData)                               \
  X(reason_count, cuptiPCSamplingGetNumStallReasons)                    \
  X(reasons, cuptiPCSamplingGetStallReasons)                            \
  X(checksum, cuptiGetCubinCrc)
// clang-format on

/// One of CUPTI's structs of parameters, with its size and nothing else.
#define GANTRY_CUPTI_PARAMETERS(Type) ::gantry::cuda::with_size<Type>(Type##_STRUCT_SIZE)

namespace gantry::cuda {

template <class Parameters>
Parameters with_size(std::size_t size) noexcept {
  Parameters parameters{};
  parameters.structSize = size;
  return parameters;
}

struct Cupti {
#define GANTRY_DECLARE(member, symbol) decltype(&(symbol)) member = nullptr;  // NOLINT(bugprone-macro-parentheses)
  GANTRY_CUPTI_TRACING(GANTRY_DECLARE)
  GANTRY_CUPTI_COUNTING(GANTRY_DECLARE)
  GANTRY_CUPTI_SAMPLING(GANTRY_DECLARE)
#undef GANTRY_DECLARE

  /// Throws a `Failure` that says how to mend it, where that is known.
  void check(CUptiResult result, std::string_view doing) const;

  std::string file;
  /// Why it cannot do each; empty if it can.
  std::string against_tracing;
  std::string against_counting;
  std::string against_sampling;
};

/// It is looked for once, and not started.
const Cupti& cupti();

/// CUPTI serves one tool at a time, and this is its turn. As it ends, CUPTI lets go of the driver, since it would
/// otherwise slow every later launch by a quarter.
class Subscription {
 public:
  using Listener = std::function<void(CUpti_CallbackDomain, CUpti_CallbackId, const void*)>;

  Subscription();
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription();

  /// It is called on any thread, for the callbacks that are enabled. What it throws is ignored.
  void listen(Listener listener);
  void enable(CUpti_CallbackDomain domain, CUpti_CallbackId callback) const;
  /// Waits until no thread is in the listener.
  void stop_listening() noexcept;

  /// Whether there is one.
  static bool exists() noexcept;

 private:
  CUpti_SubscriberHandle handle_ = nullptr;
  std::shared_ptr<const Listener> listener_;
};

}  // namespace gantry::cuda
