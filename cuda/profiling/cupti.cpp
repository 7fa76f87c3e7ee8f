#include "cuda/profiling/cupti.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "backends/contract/status.hpp"
#include "cuda/toolkit.hpp"
#include "cuda/vendor.hpp"

namespace gantry::cuda {
namespace {

/// From CUDA 13 on, it has the toolkit's own number.
constexpr std::uint32_t first_of_cuda_13 = 130000;

void load(Cupti& found) {
  os::SharedLibrary library;
  const backend::Status status = backend::guarded([&] {
    library = open_cupti();
#define GANTRY_REQUIRE(member, symbol) library.require(found.member, #symbol, "CUPTI");
    GANTRY_CUPTI_TRACING(GANTRY_REQUIRE)
#undef GANTRY_REQUIRE
  });
  if (!status.ok()) {
    found.against_tracing = found.against_counting = found.against_sampling = status.failure().message;
    return;
  }
  found.file = os::file_of_library(reinterpret_cast<const void*>(found.flush));
  bool has_all = true;
#define GANTRY_FIND(member, symbol)                             \
  found.member = library.find<decltype(found.member)>(#symbol); \
  has_all &= found.member != nullptr;
  GANTRY_CUPTI_COUNTING(GANTRY_FIND)
  if (!std::exchange(has_all, true)) found.against_counting = found.file + " is older than CUDA 12.6's";
  GANTRY_CUPTI_SAMPLING(GANTRY_FIND)
#undef GANTRY_FIND
  std::uint32_t version = 0;
  if (!has_all || found.version(&version) != CUPTI_SUCCESS || version < first_of_cuda_13)
    found.against_sampling = found.file + " is older than CUDA 13's";
  // It opens these by their bare names, and its own folder is seldom on the loader's path.
  const std::string folder = os::folder_of_library(reinterpret_cast<const void*>(found.flush));
  for (const char* helper : {"/libnvperf_host.so", "/libnvperf_target.so"})
    std::ignore = os::SharedLibrary(folder + helper);
}

/// CUPTI may call back even as its subscriber leaves, so it is given no pointer.
struct Listening {
  std::mutex mutex;
  std::weak_ptr<const Subscription::Listener> listener;
  std::atomic<bool> is_subscribed{false};
};

Listening& listening() {
  static auto* const instance = new Listening;
  return *instance;
}

void CUPTIAPI call_listener(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId callback,
                            const void* details) {
  std::unique_lock lock(listening().mutex);
  const std::shared_ptr<const Subscription::Listener> listener = listening().listener.lock();
  lock.unlock();
  if (listener) static_cast<void>(backend::guarded([&] { (*listener)(domain, callback, details); }));
}

}  // namespace

const Cupti& cupti() {
  static const Cupti* const instance = [] {
    auto* const found = new Cupti;
    load(*found);
    return found;
  }();
  return *instance;
}

void Cupti::check(CUptiResult result, std::string_view doing) const {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  result_name(result, &name);
  ErrorDetails details{ErrorCode::unavailable,
                       text::join(doing, " failed"),
                       {result, name != nullptr ? name : "unknown", "an error of CUPTI"}};
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      details.message +=
          ": this user has no permission to read the GPU's counters; run with CAP_SYS_ADMIN, as root does, or load the "
          "nvidia module with NVreg_RestrictProfilingToAdminUsers=0";
      break;
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      details.message +=
          ": CUPTI already has a subscriber, such as Nsight, compute-sanitizer or PyTorch's profiler; run without that "
          "tool, or use it alone: with GANTRY_EXTERNAL_PROFILER=on, profiler::trace only starts and stops it";
      break;
    case CUPTI_ERROR_HARDWARE_BUSY:
      details.message += ": another process has the GPU's counters; pause it, as by 'dcgmi profile --pause'";
      break;
    case CUPTI_ERROR_OUT_OF_MEMORY:
      details.code = ErrorCode::out_of_memory;
      break;
    default:
      details.code = ErrorCode::backend_failure;
  }
  throw backend::Failure(std::move(details));
}

Subscription::Subscription() {
  cupti().check(cupti().subscribe(&handle_, &call_listener, nullptr), "starting CUPTI");
  listening().is_subscribed = true;
}

Subscription::~Subscription() {
  stop_listening();
  cupti().enable_all_domains(0, handle_);
  // CUPTI asks to be ended from within the end of a driver's call, where that is safe beside other threads.
  bool is_ended = false;
  static_cast<void>(backend::guarded([&] {
    listen(
        [&, thread = std::this_thread::get_id()](CUpti_CallbackDomain domain, CUpti_CallbackId, const void* details) {
          if (thread == std::this_thread::get_id() && domain == CUPTI_CB_DOMAIN_DRIVER_API &&
              static_cast<const CUpti_CallbackData*>(details)->callbackSite == CUPTI_API_EXIT)
            is_ended = cupti().finalize() == CUPTI_SUCCESS;
        });
    enable(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuDeviceGetCount);
    int count = 0;
    Vendor::api.device_count(&count);
  }));
  stop_listening();
  if (!is_ended) cupti().unsubscribe(handle_);
  listening().is_subscribed = false;
}

void Subscription::listen(Listener listener) {
  listener_ = std::make_shared<const Listener>(std::move(listener));
  const std::lock_guard lock(listening().mutex);
  listening().listener = listener_;
}

void Subscription::enable(CUpti_CallbackDomain domain, CUpti_CallbackId callback) const {
  cupti().check(cupti().enable_callback(1, handle_, domain, callback), "listening to CUPTI");
}

void Subscription::stop_listening() noexcept {
  const std::weak_ptr<const Listener> in_use = std::exchange(listener_, nullptr);
  {
    const std::lock_guard lock(listening().mutex);
    listening().listener.reset();
  }
  while (!in_use.expired()) std::this_thread::yield();
}

bool Subscription::exists() noexcept { return listening().is_subscribed; }

}  // namespace gantry::cuda
