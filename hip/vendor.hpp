#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/contract/device.hpp"
#include "backends/driver/attributes.hpp"
#include "backends/driver/calls.hpp"
#include "hip/native_stream.hpp"
#include "hip/platform.hpp"
#include "hip/symbols.hpp"

namespace gantry::hip {

/// HIP's traits for the shared implementation; `backends/driver/calls.hpp` says what each is for.
struct Vendor {
  using Result = hipError_t;
  /// A device's ordinal: HIP's contexts are deprecated, and stand for nothing more.
  using Context = int;
  using Stream = hipStream_t;
  using Event = hipEvent_t;
  using Graph = hipGraph_t;
  using GraphExec = hipGraphExec_t;
  using Node = hipGraphNode_t;
  using LaunchNode = hipKernelNodeParams;
  using Function = hipFunction_t;
  using Pointer = void*;
  using DevicePointer = hipDeviceptr_t;
  using FillWord = int;
  using CaptureMode = hipStreamCaptureMode;
  using CaptureId = unsigned long long;
  using PointerAttribute = hipPointer_attribute;
  using Pool = hipMemPool_t;
  using PoolProperties = hipMemPoolProps;
  using Pages = hipMemGenericAllocationHandle_t;
  using PagesProperties = hipMemAllocationProp;
  using Access = hipMemAccessDesc;
  using MemoryTicket = hipIpcMemHandle_t;
  using EventTicket = hipIpcEventHandle_t;
  using Array = decltype(HIP_RESOURCE_DESC().res.array.hArray);
  using ArrayDescription = HIP_ARRAY3D_DESCRIPTOR;
  using Resource = HIP_RESOURCE_DESC;
  using Sampling = HIP_TEXTURE_DESC;
  using Texture = hipTextureObject_t;
  using Surface = hipSurfaceObject_t;
  using NativeStream = hip::NativeStream;

  static constexpr Result success = hipSuccess;
  static constexpr Result not_ready = hipErrorNotReady;
  static constexpr Result invalid_value = hipErrorInvalidValue;
  static constexpr Result invalid_device = hipErrorInvalidDevice;
  static constexpr Result no_such_limit = hipErrorUnsupportedLimit;
  static constexpr Result capturing_implicitly = hipErrorStreamCaptureImplicit;
  static constexpr Result peer_is_enabled = hipErrorPeerAccessAlreadyEnabled;
  static constexpr auto not_capturing = hipStreamCaptureStatusNone;
  static constexpr auto capturing = hipStreamCaptureStatusActive;
  static constexpr CaptureMode capture_relaxed = hipStreamCaptureModeRelaxed;
  static constexpr std::array capture_modes{hipStreamCaptureModeThreadLocal, capture_relaxed,
                                            hipStreamCaptureModeGlobal};
  static constexpr std::array node_types{hipGraphNodeTypeKernel, hipGraphNodeTypeMemcpy, hipGraphNodeTypeMemset,
                                         hipGraphNodeTypeHost};
  /// It is only a hint, and ROCm refuses it beside the other flag.
  static constexpr unsigned use_node_priorities = 0;
  static constexpr unsigned free_on_launch = hipGraphInstantiateFlagAutoFreeOnLaunch;
  static constexpr unsigned stream_non_blocking = hipStreamNonBlocking;
  static constexpr unsigned event_without_timing = hipEventDisableTiming;
  static constexpr unsigned event_between_processes = hipEventInterprocess;
  static constexpr unsigned open_with_peer_access = hipIpcMemLazyEnablePeerAccess;
  /// Without the last, HIP_HOST_COHERENT decides whether the host sees a running kernel's stores.
  static constexpr unsigned host_portable_and_mapped =
      hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
  static constexpr unsigned host_write_combined = hipHostMallocWriteCombined;
  static constexpr unsigned register_portable_and_mapped = hipHostRegisterPortable | hipHostRegisterMapped;
  static constexpr unsigned attach_global = hipMemAttachGlobal;
  /// Nothing could attach it to a stream later; see `attach`.
  static constexpr unsigned attach_host = attach_global;
  static constexpr int host_as_device = hipCpuDeviceId;
  static constexpr std::array advice{hipMemAdviseSetReadMostly,        hipMemAdviseUnsetReadMostly,
                                     hipMemAdviseSetPreferredLocation, hipMemAdviseUnsetPreferredLocation,
                                     hipMemAdviseSetAccessedBy,        hipMemAdviseUnsetAccessedBy};
  static constexpr std::array pool_attributes{hipMemPoolReuseFollowEventDependencies,
                                              hipMemPoolReuseAllowOpportunistic,
                                              hipMemPoolReuseAllowInternalDependencies,
                                              hipMemPoolAttrReleaseThreshold,
                                              hipMemPoolAttrReservedMemCurrent,
                                              hipMemPoolAttrReservedMemHigh,
                                              hipMemPoolAttrUsedMemCurrent,
                                              hipMemPoolAttrUsedMemHigh};
  static constexpr auto allocation_pinned = hipMemAllocationTypePinned;
  static constexpr auto location_device = hipMemLocationTypeDevice;
  static constexpr auto granularity_minimum = hipMemAllocationGranularityMinimum;
  static constexpr auto access_read = hipMemAccessFlagsProtRead;
  static constexpr auto access_read_write = hipMemAccessFlagsProtReadWrite;
  static constexpr auto function_max_threads = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
  static constexpr auto function_static_shared = HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
  static constexpr auto function_registers = HIP_FUNC_ATTRIBUTE_NUM_REGS;
  static constexpr auto function_local = HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
  static constexpr auto function_constant = HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES;
  static constexpr auto function_ptx_version = HIP_FUNC_ATTRIBUTE_PTX_VERSION;
  static constexpr auto function_binary_version = HIP_FUNC_ATTRIBUTE_BINARY_VERSION;
  static constexpr auto limit_printf_bytes = hipLimitPrintfFifoSize;
  static constexpr std::array limits{hipLimitStackSize, limit_printf_bytes, hipLimitMallocHeapSize};
  static constexpr std::array cache_preferences{hipFuncCachePreferNone, hipFuncCachePreferShared, hipFuncCachePreferL1,
                                                hipFuncCachePreferEqual};
  static constexpr driver::PointerAttributes<PointerAttribute> pointer_attributes{
      .device_pointer = HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
      .host_pointer = HIP_POINTER_ATTRIBUTE_HOST_POINTER,
      .is_managed = HIP_POINTER_ATTRIBUTE_IS_MANAGED,
      .ordinal = HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
      .range_start = HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR,
      .range_bytes = HIP_POINTER_ATTRIBUTE_RANGE_SIZE};
  static constexpr bool has_separate_contexts = false;
  static constexpr bool uploads_pageable = false;
  static constexpr bool has_launch_attributes = false;
  static constexpr bool orders_replays = false;
  /// ROCm counts a node's dependencies without comparing them, and changes each node as soon as it has looked at it.
  static constexpr bool checks_updates = false;
  /// ROCm holds an event's lock while it waits, so another thread's query would wait too.
  static constexpr bool polls_for_events = true;
  static constexpr driver::Attributes<hipDeviceAttribute_t> attributes{
      .integrated = hipDeviceAttributeIntegrated,
      .warp_size = hipDeviceAttributeWarpSize,
      .cooperative_launch = hipDeviceAttributeCooperativeLaunch,
      .host_registration = hipDeviceAttributeCanMapHostMemory,
      .managed_memory = hipDeviceAttributeManagedMemory,
      .concurrent_managed_access = hipDeviceAttributeConcurrentManagedAccess,
      .memory_pools = hipDeviceAttributeMemoryPoolsSupported,
      .virtual_memory = hipDeviceAttributeVirtualMemoryManagementSupported,
      .multiprocessors = hipDeviceAttributeMultiprocessorCount,
      .resident_threads = hipDeviceAttributeMaxThreadsPerMultiProcessor,
      .multiprocessor_shared_bytes = hipDeviceAttributeMaxSharedMemoryPerMultiprocessor,
      .max_grid = {hipDeviceAttributeMaxGridDimX, hipDeviceAttributeMaxGridDimY, hipDeviceAttributeMaxGridDimZ},
      .max_block = {hipDeviceAttributeMaxBlockDimX, hipDeviceAttributeMaxBlockDimY, hipDeviceAttributeMaxBlockDimZ},
      .max_block_threads = hipDeviceAttributeMaxThreadsPerBlock};

  /// Filled in as the driver starts.
  static inline constinit Symbols api{};

  class Scope {
   public:
    explicit Scope(Context device) noexcept {
      changed_ =
          api.current_device(&callers_) == success && callers_ != device && api.context_activate(device) == success;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (changed_) static_cast<void>(api.context_activate(callers_));
    }

   private:
    int callers_ = 0;
    bool changed_;
  };

  /// The null stream is the legacy one, which has no name of its own before ROCm 6.1.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  static std::array<Stream, 3> default_streams() noexcept { return {nullptr, nullptr, hipStreamPerThread}; }
  static Result identify(Stream stream, std::uint64_t& number) noexcept { return platform::identify(stream, number); }
  /// ROCm checks a launch against the current device, whatever the stream's is.
  static constexpr bool needs_scope(Stream /*stream*/) noexcept { return true; }
  static constexpr bool misleads_copy(Context /*context*/, const backend::Copy& /*run*/) noexcept { return true; }
  static constexpr bool handles_give_context() noexcept { return false; }
  static backend::Status check_launch(const backend::Launch& launch, Stream stream) noexcept {
    if (!launch.cooperative && std::uint64_t{launch.grid.x} * launch.block.x <= UINT32_MAX) [[likely]]
      return {};
    return check_rare_launch(launch, stream);
  }
  /// A kernel may have all of a block's shared memory without asking.
  static Result allow_shared(Function /*function*/, int /*bytes*/) noexcept { return success; }
  /// ROCm accepts both of these and does nothing: its shared memory is no cache, and the host may always use its
  /// managed memory.
  static Result prefer_cache(Function /*function*/, CachePreference /*preference*/) noexcept { return success; }
  static Result attach(Stream /*stream*/, backend::Address /*start*/, Attachment /*attachment*/) noexcept {
    return success;
  }
  static Result node_dependencies(Node node, Node* dependencies, std::size_t* count) noexcept {
    return api.node_dependencies(node, dependencies, count);
  }
  static int rate(std::string_view architecture, const DeviceProperties& device) noexcept {
    return platform::rate(architecture, device);
  }
  static std::optional<TextureLimits> texture_limits(int device, std::vector<Feature>& features) {
    return platform::texture_limits(device, features);
  }
  static bool prints(const backend::Code& code) noexcept { return platform::prints(code); }
  static std::unique_ptr<backend::Linker> linker(Context context, const DeviceProperties& device) {
    return platform::linker(context, device);
  }

  /// ROCm has no timeline semaphores on Linux, without which memory could not be ordered.
  static constexpr const backend::Annotations* annotations = nullptr;
  static std::unique_ptr<backend::Profiling> profiling(Context /*device*/, int /*handle*/,
                                                       const DeviceProperties& /*properties*/) {
    return nullptr;
  }
  static std::unique_ptr<backend::ExternalMemory> external_memory(Context /*device*/) { return nullptr; }
  static std::unique_ptr<backend::Semaphores> semaphores(Context /*device*/) { return nullptr; }

  static bool controls_contexts() noexcept {
    return driver::has_all(api.device_reset, api.context_flags, api.set_device_flags, api.get_limit, api.get_cache,
                           api.set_cache);
  }
  static backend::Handle handle_of(Context device) noexcept { return static_cast<backend::Handle>(device) + 1; }
  static int device_of(Context device) noexcept { return device; }
  static bool is_primary(int /*device*/, Context /*context*/) noexcept { return true; }
  /// HIP does not tell of a reset.
  static std::uint64_t generation_of(Context /*device*/) noexcept { return 1; }

  static Context open(int device);
  static void close(int device, Context context, driver::Tenure tenure) noexcept;
  static Result read_primary(int device, unsigned& flags, bool& active) noexcept;
  static Result write_primary(int device, unsigned flags) noexcept;
  static Result reset_primary(int device) noexcept;
  static std::optional<Context> current();
  static Result push(Context context, std::uint64_t& previous) noexcept;
  static void pop(std::uint64_t previous) noexcept;

  static std::string start();
  static void read_versions(backend::Cache& cache, Versions& versions) noexcept;
  static ErrorDetails describe_code(backend::Cache& cache, int code, bool of_runtime);
  static std::unique_ptr<backend::Module> wrap_module(driver::Home<Vendor> context, const DeviceProperties& device,
                                                      backend::Handle handle);
  static void complete(DeviceProperties& properties, int device);
  static backend::Capabilities capabilities(const DeviceProperties& device);
  static Result copy(const backend::Copy& copy, Stream stream) noexcept;
  static Result fill_rows(const backend::Fill& fill, Stream stream) noexcept;
  static Result wait_for_all() noexcept;
  static Result capture_leaves(Stream stream, const Node*& leaves, std::size_t& count) noexcept;
  static Result update(GraphExec executable, Graph graph, const char*& refusal) noexcept;
  static Result set_copy(Context context, GraphExec executable, Node node, Node from,
                         const backend::Copy* run) noexcept;
  static Result set_fill(Context context, GraphExec executable, Node node, Node from) noexcept;
  static Result create_surface(Surface* surface, Array array) noexcept;
  static Result copy_texels(const backend::TexelCopy& copy, Array from, Array to, Stream stream) noexcept;
  static ErrorDetails describe(Result result);
  static void check_borrowed(Context device, Stream stream);
  static std::unique_ptr<backend::Module> load(driver::Home<Vendor> context, const DeviceProperties& device,
                                               const backend::Code& code);

 private:
  static backend::Status check_rare_launch(const backend::Launch& launch, Stream stream) noexcept;
};

inline void check(hipError_t result, std::string_view doing) { driver::check<Vendor>(result, doing); }

}  // namespace gantry::hip
