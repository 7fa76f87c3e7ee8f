#include "tests/hip/fake_runtime.hpp"

#include <hip/hip_version.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
struct ihipStream_t {
  int device;
  int priority;
  bool is_capturing = false;
  bool is_destroyed = false;
  /// Until the next capture begins.
  bool is_invalidated = false;
};

struct ihipEvent_t {
  hipStream_t stream = nullptr;
};

struct ihipModuleSymbol_t {
  std::string name;
};

struct ihipModule_t {
  std::map<std::string, ihipModuleSymbol_t> functions;
  int variable = 5;
};

namespace {

constexpr std::size_t memory_bytes = std::size_t{1} << 30U;

thread_local int current = 0;
thread_local hipError_t last_error = hipSuccess;
std::mutex mutex;
std::vector<std::string> calls;
std::function<void(void**)> looker;
/// All that there have been.
std::deque<ihipStream_t> streams;
std::atomic<bool> is_busy;
std::atomic<bool> has_peer_access;

/// Where ROCm would read freed memory, this fails.
hipError_t use(hipEvent_t event) {
  if (event->stream == nullptr) return hipSuccess;
  return event->stream->is_destroyed   ? hipErrorUnknown
         : event->stream->is_capturing ? hipErrorCapturedEvent
                                       : hipSuccess;
}

hipError_t note(const std::string& call) {
  const std::lock_guard lock(mutex);
  calls.push_back(call + " on device " + std::to_string(current));
  return hipSuccess;
}

template <class T, class Value>
hipError_t give(T* to, Value value) {
  *to = value;
  return hipSuccess;
}

template <class T>
hipError_t fill(void* to, T value, std::size_t count) {
  std::fill_n(static_cast<T*>(to), count, value);
  return hipSuccess;
}

hipError_t launch(const char* how, hipFunction_t function, unsigned grid, unsigned block, void** arguments) {
  if (looker) looker(arguments);
  return note(how + function->name + ' ' + std::to_string(grid) + 'x' + std::to_string(block));
}

}  // namespace

std::vector<std::string> fake::take_calls() {
  const std::lock_guard lock(mutex);
  return std::exchange(calls, {});
}

void fake::on_launch(std::function<void(void**)> look) { looker = std::move(look); }

void fake::set_busy(bool busy) { is_busy = busy; }

std::ptrdiff_t fake::live_streams() {
  const std::lock_guard lock(mutex);
  return std::ranges::count(streams, false, &ihipStream_t::is_destroyed);
}

bool fake::is_destroyed(const ihipStream_t* stream) { return stream->is_destroyed; }

hipError_t hipInit(unsigned) {
  return std::getenv("GANTRY_TEST_HIP_NO_DEVICE") != nullptr ? hipErrorNoDevice : hipSuccess;
}
hipError_t hipRuntimeGetVersion(int* version) {
  const char* const asked = std::getenv("GANTRY_TEST_HIP_VERSION");
  return give(version, asked != nullptr ? std::stoi(asked) : HIP_VERSION);
}
const char* hipGetErrorName(hipError_t error) { return error == hipErrorNoDevice ? "hipErrorNoDevice" : "hipError"; }
const char* hipGetErrorString(hipError_t) { return "an error"; }
hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipGetDeviceCount(int* count) { return give(count, 2); }
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) { return give(device, ordinal); }
hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  std::string(device == 0 ? "Fake Instinct" : "").copy(name, static_cast<std::size_t>(length));
  return hipSuccess;
}
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t) { return give(bytes, memory_bytes); }
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int device) {
  const std::map<hipDeviceAttribute_t, int> values{{hipDeviceAttributeIntegrated, 0},
                                                   {hipDeviceAttributeWarpSize, device == 0 ? 64 : 32},
                                                   {hipDeviceAttributeCooperativeLaunch, device == 0 ? 1 : 0},
                                                   {hipDeviceAttributeManagedMemory, device == 0 ? 1 : 0},
                                                   {hipDeviceAttributeMultiprocessorCount, 10},
                                                   {hipDeviceAttributeMaxThreadsPerMultiProcessor, 2048},
                                                   {hipDeviceAttributeMaxGridDimX, INT32_MAX},
                                                   {hipDeviceAttributeMaxGridDimY, 65536},
                                                   {hipDeviceAttributeMaxGridDimZ, INT32_MAX},
                                                   {hipDeviceAttributeMaxSharedMemoryPerBlock, 65536}};
  return give(value, values.contains(which) ? values.at(which) : 1024);
}
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  std::string(device == 0 ? "gfx90a:sramecc+:xnack-" : "gfx1100").copy(static_cast<char*>(properties->gcnArchName), 64);
  return hipSuccess;
}
hipError_t hipDeviceGetPCIBusId(char* text, int length, int device) {
  std::string(device == 0 ? "0000:c1:00.0" : "0001:0a:1f.3").copy(text, static_cast<std::size_t>(length));
  return hipSuccess;
}
hipError_t hipDeviceSynchronize() {
  const std::lock_guard lock(mutex);
  return std::ranges::any_of(streams, &ihipStream_t::is_capturing) ? hipErrorStreamCaptureUnsupported : hipSuccess;
}
hipError_t hipGetDevice(int* device) { return give(device, current); }
hipError_t hipSetDevice(int device) { return give(&current, device); }
hipError_t hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  *lowest = 1;
  return give(highest, -1);
}
hipError_t hipDeviceSetLimit(hipLimit_t, size_t) { return hipErrorUnsupportedLimit; }

hipError_t hipMemGetInfo(size_t* free, size_t* total) { return give(free, *total = memory_bytes); }
hipError_t hipMalloc(void** memory, size_t bytes) {
  if (bytes > memory_bytes / 2) return last_error = hipErrorOutOfMemory;
  return give(memory, operator new(bytes, std::align_val_t{256}));
}
hipError_t hipFree(void* memory) {
  operator delete(memory, std::align_val_t{256});
  return hipSuccess;
}
hipError_t hipHostMalloc(void** memory, size_t bytes, unsigned) { return hipMalloc(memory, bytes); }
hipError_t hipHostFree(void* memory) { return hipFree(memory); }
hipError_t hipHostGetDevicePointer(void** mapped, void* memory, unsigned) { return give(mapped, memory); }
hipError_t hipHostRegister(void*, size_t bytes, unsigned) { return note("register " + std::to_string(bytes)); }
hipError_t hipHostUnregister(void*) { return note("unregister"); }
hipError_t hipMallocManaged(void** memory, size_t bytes, unsigned) {
  return hipMalloc(memory, bytes) == hipSuccess ? note("manage " + std::to_string(bytes)) : hipErrorOutOfMemory;
}
hipError_t hipMemAdvise(const void*, size_t bytes, hipMemoryAdvise advice, int device) {
  if (advice != hipMemAdviseSetAccessedBy) return last_error = hipErrorInvalidValue;
  return note("map " + std::to_string(bytes) + " for " + std::to_string(device));
}
hipError_t hipMemPrefetchAsync(const void*, size_t bytes, int device, hipStream_t) {
  return note("prefetch " + std::to_string(bytes) + " to " + std::to_string(device));
}
hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer) { return give(can, device == 1 && peer == 0); }
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned) {
  return has_peer_access.exchange(true) ? last_error = hipErrorPeerAccessAlreadyEnabled
                                        : note("reach " + std::to_string(peer));
}
hipError_t hipDeviceDisablePeerAccess(int peer) {
  return has_peer_access.exchange(false) ? note("leave " + std::to_string(peer)) : hipErrorPeerAccessNotEnabled;
}
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind, hipStream_t) {
  std::memcpy(to, from, bytes);
  return hipSuccess;
}
hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t bytes, size_t rows,
                            hipMemcpyKind, hipStream_t) {
  if (bytes > std::min(to_pitch, from_pitch)) return hipErrorInvalidPitchValue;
  for (std::size_t row = 0; row < rows; ++row)
    std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, bytes);
  return hipSuccess;
}
hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t bytes, size_t rows, hipStream_t) {
  for (std::size_t row = 0; row < rows; ++row) std::memset(static_cast<char*>(to) + row * pitch, value, bytes);
  return hipSuccess;
}
hipError_t hipMemsetD8Async(void* to, unsigned char value, size_t count, hipStream_t) { return fill(to, value, count); }
hipError_t hipMemsetD16Async(void* to, unsigned short value, size_t count, hipStream_t) {
  return fill(to, value, count);
}
hipError_t hipMemsetD32Async(void* to, int value, size_t count, hipStream_t) { return fill(to, value, count); }

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned, int priority) {
  const std::lock_guard lock(mutex);
  return give(stream, &streams.emplace_back(ihipStream_t{current, priority}));
}
hipError_t hipStreamDestroy(hipStream_t stream) { return give(&stream->is_destroyed, true); }
hipError_t hipStreamQuery(hipStream_t) { return is_busy ? hipErrorNotReady : hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t stream) {
  if (stream->is_capturing) stream->is_invalidated = true;
  return stream->is_invalidated ? hipErrorStreamCaptureUnsupported : hipSuccess;
}
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t event, unsigned) {
  return use(event) == hipSuccess ? note("wait") : use(event);
}
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) { return give(device, stream->device); }
hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) { return give(priority, stream->priority); }
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode) {
  stream->is_invalidated = false;
  return give(&stream->is_capturing, true);
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t*) {
  return stream->is_invalidated ? hipErrorStreamCaptureInvalidated : give(&stream->is_capturing, false);
}
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long*) {
  if (stream->is_invalidated) return give(status, hipStreamCaptureStatusInvalidated);
  return give(status, stream->is_capturing ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone);
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode*) { return hipSuccess; }

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) { return give(event, new ihipEvent_t); }
hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return hipSuccess;
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  event->stream = stream;
  return note("record");
}
hipError_t hipEventQuery(hipEvent_t event) { return use(event); }
hipError_t hipEventSynchronize(hipEvent_t event) { return use(event); }
hipError_t hipEventElapsedTime(float*, hipEvent_t, hipEvent_t) { return hipSuccess; }

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t*, hipGraph_t, unsigned long long) { return hipSuccess; }
hipError_t hipGraphDestroy(hipGraph_t) { return hipSuccess; }
hipError_t hipGraphExecDestroy(hipGraphExec_t) { return hipSuccess; }
hipError_t hipGraphUpload(hipGraphExec_t, hipStream_t) { return note("upload"); }
hipError_t hipGraphExecUpdate(hipGraphExec_t, hipGraph_t, hipGraphNode_t*, hipGraphExecUpdateResult*) {
  return is_busy ? hipErrorGraphExecUpdateFailure : note("update");
}
hipError_t hipGraphGetNodes(hipGraph_t, hipGraphNode_t*, size_t* count) { return give(count, 0U); }
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t, hipStreamCaptureStatus*, unsigned long long*, hipGraph_t*,
                                      const hipGraphNode_t**, size_t* count) {
  return give(count, 0U);
}
// Its graphs have no nodes.
hipError_t hipGraphNodeGetType(hipGraphNode_t, hipGraphNodeType*) { return hipErrorInvalidValue; }
hipError_t hipGraphNodeGetDependencies(hipGraphNode_t, hipGraphNode_t*, size_t*) { return hipErrorInvalidValue; }
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t, hipKernelNodeParams*) { return hipErrorInvalidValue; }
hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t, hipMemsetParams*) { return hipErrorInvalidValue; }
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t, hipGraphNode_t, const hipKernelNodeParams*) {
  return hipErrorInvalidValue;
}
hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t, hipGraphNode_t, void*, const void*, size_t,
                                             hipMemcpyKind) {
  return hipErrorInvalidValue;
}
hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t, hipGraphNode_t, const hipMemsetParams*) {
  return hipErrorInvalidValue;
}
hipError_t hipGraphLaunch(hipGraphExec_t, hipStream_t) { return note("replay"); }

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid, unsigned, unsigned, unsigned block, unsigned,
                                 unsigned, unsigned, hipStream_t, void** arguments, void**) {
  return launch("launch ", function, grid, block, arguments);
}
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid, unsigned, unsigned, unsigned block,
                                            unsigned, unsigned, unsigned, hipStream_t, void** arguments) {
  return launch("cooperative ", function, grid, block, arguments);
}
hipError_t hipLaunchHostFunc(hipStream_t, hipHostFn_t, void*) { return hipErrorNotSupported; }
hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  if (std::memcmp(image, "\177ELF", 4) != 0) return hipErrorInvalidImage;
  return give(module, new ihipModule_t);
}
hipError_t hipModuleUnload(hipModule_t module) {
  delete module;
  return hipSuccess;
}
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return give(function, &(module->functions[name] = {name}));
}
hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module, const char* name) {
  if (std::strcmp(name, "_ZN1a1bE") != 0) return hipErrorNotFound;
  *bytes = sizeof module->variable;
  return give(address, &module->variable);
}
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute which, hipFunction_t) {
  return give(value, which == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024
                     : which == HIP_FUNC_ATTRIBUTE_NUM_REGS            ? 24
                                                                       : 0);
}
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t, int threads, size_t shared) {
  *blocks = std::min(2048 / threads, static_cast<int>(65536 / std::max<size_t>(shared, 1)));
  return note("occupancy");
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
