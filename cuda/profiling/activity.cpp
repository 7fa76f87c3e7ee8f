#include "cuda/profiling/activity.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "base/arithmetic.hpp"

namespace gantry::cuda {
namespace {

using backend::Activity;
using std::chrono::nanoseconds;
using enum Activity::Kind;

constexpr std::size_t buffer_bytes = mebibyte;
/// Past this many that CUPTI holds, it drops records and counts them.
constexpr std::size_t most_buffers = 256;
constexpr std::size_t most_open_ranges = std::size_t{1} << 16U;

/// Calls that do no work, of which Gantry and libraries make several for each that does.
constexpr auto bookkeeping = std::to_array<std::string_view>(
    {"cuCtxGetCurrent", "cuCtxPushCurrent", "cuCtxPopCurrent", "cuCtxGetId", "cuThreadExchangeStreamCaptureMode",
     "cuDevicePrimaryCtxGetState", "cuGetProcAddress", "cuKernelGetName", "cudaGetLastError", "cudaPeekAtLastError",
     "cudaGetDevice"});

nanoseconds time_of(std::uint64_t timestamp) { return nanoseconds(static_cast<std::int64_t>(timestamp)); }

/// Later versions of a record only add to its end.
template <class Record>
const Record& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

/// "cuMemAlloc_v2" is "cuMemAlloc".
std::string_view without_version(std::string_view name) {
  const std::size_t at = name.rfind("_v");
  return at != std::string_view::npos && name.find_first_not_of("0123456789", at + 2) == std::string_view::npos
             ? name.substr(0, at)
             : name;
}

class Receiver {
 public:
  void set_sink(backend::ActivitySink* sink) noexcept {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, half] : ranges_) {
      if (half.start) sink_->take({range, half.name, *half.start, std::nullopt, 0, half.thread});
    }
    ranges_.clear();
    sink_ = sink;
  }

  std::uint8_t* lend() noexcept {
    void* buffer = ++lent_ <= most_buffers ? std::calloc(1, buffer_bytes) : nullptr;
    if (buffer == nullptr) --lent_;
    return static_cast<std::uint8_t*>(buffer);
  }

  void receive(std::uint8_t* buffer, std::size_t bytes) noexcept {
    const std::lock_guard lock(mutex_);
    CUpti_Activity* record = nullptr;
    while (sink_ != nullptr && bytes != 0 && cupti().next_record(buffer, bytes, &record) == CUPTI_SUCCESS) {
      if (!backend::guarded([&] { pass_on(*record); }).ok()) sink_->lose(1);
    }
    if (buffer != nullptr) --lent_;
    std::free(buffer);
  }

  void count_dropped() noexcept {
    std::size_t dropped = 0;
    if (cupti().dropped_records(nullptr, 0, &dropped) != CUPTI_SUCCESS) return;
    const std::lock_guard lock(mutex_);
    if (sink_ != nullptr) sink_->lose(dropped);
  }

 private:
  /// The two ends of a range may come in either order.
  struct HalfRange {
    std::string name;
    std::optional<nanoseconds> start;
    std::optional<nanoseconds> end;
    std::uint32_t thread = 0;
  };

  template <class Record>
  static Activity work_of(Activity::Kind kind, const Record& record) {
    const bool is_timed = record.start != 0 && record.end >= record.start;
    return {kind,
            {},
            time_of(record.start),
            is_timed ? std::optional(time_of(record.end)) : std::nullopt,
            record.correlationId,
            record.streamId,
            static_cast<int>(record.deviceId)};
  }

  void take_kernel(const CUpti_ActivityKernel9& record) {
    Activity work = work_of(kernel, record);
    work.name = record.name != nullptr ? record.name : "";
    work.grid = {int{record.gridX}, int{record.gridY}, int{record.gridZ}};
    work.block = {int{record.blockX}, int{record.blockY}, int{record.blockZ}};
    work.shared_bytes = static_cast<std::uint32_t>(record.dynamicSharedMemory);
    work.registers = record.registersPerThread;
    sink_->take(work);
  }

  template <class Record>
  void take_copy(const Record& record) {
    const auto is = [&](auto... kinds) { return ((record.copyKind == kinds) || ...); };
    Activity work = work_of(copy, record);
    work.bytes = record.bytes;
    work.from_host =
        is(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);
    work.to_host =
        is(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);
    sink_->take(work);
  }

  void take_fill(const CUpti_ActivityMemset4& record) {
    Activity work = work_of(fill, record);
    work.bytes = record.bytes;
    sink_->take(work);
  }

  void take_call(const CUpti_ActivityAPI& record, CUpti_CallbackDomain domain) {
    const char* full = nullptr;
    cupti().callback_name(domain, record.cbid, &full);
    const std::string_view name = without_version(full != nullptr ? full : "an unknown call");
    if (std::ranges::count(bookkeeping, name) != 0) return;
    sink_->take({call, name, time_of(record.start),
                 record.end >= record.start ? std::optional(time_of(record.end)) : std::nullopt, record.correlationId,
                 record.threadId});
  }

  void take_overhead(const CUpti_ActivityOverhead& record) {
    const char* name = record.overheadKind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH      ? "CUPTI: flush buffers"
                       : record.overheadKind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION ? "CUPTI: instrument code"
                       : record.overheadKind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE ? "CUPTI: manage resources"
                                                                                       : nullptr;
    if (name != nullptr && record.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD && record.end >= record.start)
      sink_->take({overhead, name, time_of(record.start), time_of(record.end), 0, record.objectId.pt.threadId});
  }

  void take_marker(const CUpti_ActivityMarker2& record) {
    const std::string name =
        text::join(record.domain != nullptr && *record.domain != '\0' ? text::join(record.domain, ": ") : "",
                   record.name != nullptr ? record.name : "");
    if ((record.flags & CUPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS) != 0) {
      sink_->take({mark, name, time_of(record.timestamp), std::nullopt, 0, record.objectId.pt.threadId});
      return;
    }
    if (ranges_.size() >= most_open_ranges && !ranges_.contains(record.id)) {
      sink_->lose(1);
      return;
    }
    HalfRange& half = ranges_[record.id];
    if ((record.flags & CUPTI_ACTIVITY_FLAG_MARKER_END) != 0) {
      half.end = time_of(record.timestamp);
    } else {
      half = {name, time_of(record.timestamp), half.end, record.objectId.pt.threadId};
    }
    if (!half.start || !half.end) return;
    sink_->take({range, half.name, *half.start, std::max(half.start, half.end), 0, half.thread});
    ranges_.erase(record.id);
  }

  void pass_on(const CUpti_Activity& record) {
    const CUpti_ActivityKind kind = record.kind;
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kind == CUPTI_ACTIVITY_KIND_KERNEL)
      take_kernel(as<CUpti_ActivityKernel9>(record));
    if (kind == CUPTI_ACTIVITY_KIND_MEMCPY) take_copy(as<CUpti_ActivityMemcpy5>(record));
    if (kind == CUPTI_ACTIVITY_KIND_MEMCPY2) take_copy(as<CUpti_ActivityMemcpyPtoP4>(record));
    if (kind == CUPTI_ACTIVITY_KIND_MEMSET) take_fill(as<CUpti_ActivityMemset4>(record));
    if (kind == CUPTI_ACTIVITY_KIND_DRIVER) take_call(as<CUpti_ActivityAPI>(record), CUPTI_CB_DOMAIN_DRIVER_API);
    if (kind == CUPTI_ACTIVITY_KIND_RUNTIME) take_call(as<CUpti_ActivityAPI>(record), CUPTI_CB_DOMAIN_RUNTIME_API);
    if (kind == CUPTI_ACTIVITY_KIND_OVERHEAD) take_overhead(as<CUpti_ActivityOverhead>(record));
    if (kind == CUPTI_ACTIVITY_KIND_MARKER) take_marker(as<CUpti_ActivityMarker2>(record));
  }

  std::atomic<std::size_t> lent_{0};
  std::mutex mutex_;
  backend::ActivitySink* sink_ = nullptr;
  std::map<std::uint32_t, HalfRange> ranges_;
};

/// CUPTI's callbacks for buffers carry no pointer of ours.
Receiver& receiver() {
  static auto* const instance = new Receiver;
  return *instance;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = receiver().lend();
  *bytes = *buffer != nullptr ? buffer_bytes : 0;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                          std::size_t used_bytes) {
  receiver().receive(buffer, used_bytes);
}

std::uint64_t CUPTIAPI read_clock() { return static_cast<std::uint64_t>(backend::host_time().count()); }

class Tracing final : public backend::Tracing {
 public:
  explicit Tracing(backend::ActivitySink& sink) : feed_(sink, kinds) {}

  void flush() noexcept override { cupti().flush(0); }

 private:
  static constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    CUPTI_ACTIVITY_KIND_MEMCPY,
                                    CUPTI_ACTIVITY_KIND_MEMCPY2,
                                    CUPTI_ACTIVITY_KIND_MEMSET,
                                    CUPTI_ACTIVITY_KIND_DRIVER,
                                    CUPTI_ACTIVITY_KIND_RUNTIME,
                                    CUPTI_ACTIVITY_KIND_MARKER,
                                    CUPTI_ACTIVITY_KIND_OVERHEAD};

  Subscription subscription_;
  ActivityFeed feed_;
};

}  // namespace

ActivityFeed::ActivityFeed(backend::ActivitySink& sink, std::span<const CUpti_ActivityKind> kinds) {
  const Cupti& api = cupti();
  const char* const doing = "starting CUPTI's trace";
  api.check(api.set_thread_ids(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), doing);
  api.check(api.set_clock(&read_clock), doing);
  api.check(api.set_buffers(&lend_buffer, &take_buffer), doing);
  enabled_.reserve(kinds.size());
  receiver().count_dropped();  // Those of an earlier tool.
  receiver().set_sink(&sink);
  for (const CUpti_ActivityKind kind : kinds) {
    const CUptiResult result = api.enable_activity(kind);
    if (result != CUPTI_SUCCESS) end();
    api.check(result, doing);
    enabled_.push_back(kind);
  }
}

void ActivityFeed::end() noexcept {
  for (const CUpti_ActivityKind kind : enabled_) cupti().disable_activity(kind);
  cupti().flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  receiver().count_dropped();
  receiver().set_sink(nullptr);
}

std::unique_ptr<backend::Tracing> begin_tracing(backend::ActivitySink& sink) { return std::make_unique<Tracing>(sink); }

}  // namespace gantry::cuda
