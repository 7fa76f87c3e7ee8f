#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/contract/cache.hpp"
#include "backends/contract/device.hpp"
#include "backends/driver/attributes.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/native_stream.hpp"
#include "cuda/architecture.hpp"
#include "cuda/compiler.hpp"
#include "cuda/symbols.hpp"

namespace gantry::cuda {

extern const backend::Annotations nvtx;

/// CUDA's traits for the shared implementation; `backends/driver/calls.hpp` says what each is for.
struct Vendor {
  using Result = CUresult;
  using Context = CUcontext;
  using Stream = CUstream;
  using Event = CUevent;
  using Graph = CUgraph;
  using GraphExec = CUgraphExec;
  using Node = CUgraphNode;
  using LaunchNode = CUDA_KERNEL_NODE_PARAMS;
  using Function = CUfunction;
  using Pointer = CUdeviceptr;
  using DevicePointer = CUdeviceptr;
  using FillWord = unsigned;
  using CaptureMode = CUstreamCaptureMode;
  using CaptureId = cuuint64_t;
  using PointerAttribute = CUpointer_attribute;
  using Pool = CUmemoryPool;
  using PoolProperties = CUmemPoolProps;
  using Pages = CUmemGenericAllocationHandle;
  using PagesProperties = CUmemAllocationProp;
  using Access = CUmemAccessDesc;
  using MemoryTicket = CUipcMemHandle;
  using EventTicket = CUipcEventHandle;
  using Array = CUarray;
  using ArrayDescription = CUDA_ARRAY3D_DESCRIPTOR;
  using Resource = CUDA_RESOURCE_DESC;
  using Sampling = CUDA_TEXTURE_DESC;
  using Texture = CUtexObject;
  using Surface = CUsurfObject;
  using NativeStream = driver::NativeStream<Vendor>;

  static constexpr Result success = CUDA_SUCCESS;
  static constexpr Result not_ready = CUDA_ERROR_NOT_READY;
  static constexpr Result invalid_value = CUDA_ERROR_INVALID_VALUE;
  static constexpr Result invalid_device = CUDA_ERROR_INVALID_DEVICE;
  static constexpr Result no_such_limit = CUDA_ERROR_UNSUPPORTED_LIMIT;
  static constexpr Result capturing_implicitly = CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  static constexpr Result peer_is_enabled = CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  static constexpr auto not_capturing = CU_STREAM_CAPTURE_STATUS_NONE;
  static constexpr auto capturing = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  static constexpr CaptureMode capture_relaxed = CU_STREAM_CAPTURE_MODE_RELAXED;
  static constexpr std::array capture_modes{CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, capture_relaxed,
                                            CU_STREAM_CAPTURE_MODE_GLOBAL};
  static constexpr std::array node_types{CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEMCPY,
                                         CU_GRAPH_NODE_TYPE_MEMSET, CU_GRAPH_NODE_TYPE_HOST};
  static constexpr unsigned use_node_priorities = CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;
  static constexpr unsigned free_on_launch = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
  static constexpr unsigned stream_non_blocking = CU_STREAM_NON_BLOCKING;
  static constexpr unsigned event_without_timing = CU_EVENT_DISABLE_TIMING;
  static constexpr unsigned event_between_processes = CU_EVENT_INTERPROCESS;
  static constexpr unsigned open_with_peer_access = CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
  static constexpr unsigned host_portable_and_mapped = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
  static constexpr unsigned host_write_combined = CU_MEMHOSTALLOC_WRITECOMBINED;
  static constexpr unsigned register_portable_and_mapped = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
  static constexpr unsigned attach_global = CU_MEM_ATTACH_GLOBAL;
  static constexpr unsigned attach_host = CU_MEM_ATTACH_HOST;
  static constexpr int host_as_device = CU_DEVICE_CPU;
  static constexpr std::array advice{CU_MEM_ADVISE_SET_READ_MOSTLY,        CU_MEM_ADVISE_UNSET_READ_MOSTLY,
                                     CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION,
                                     CU_MEM_ADVISE_SET_ACCESSED_BY,        CU_MEM_ADVISE_UNSET_ACCESSED_BY};
  static constexpr std::array pool_attributes{CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES,
                                              CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC,
                                              CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES,
                                              CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                                              CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
                                              CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH,
                                              CU_MEMPOOL_ATTR_USED_MEM_CURRENT,
                                              CU_MEMPOOL_ATTR_USED_MEM_HIGH};
  static constexpr auto allocation_pinned = CU_MEM_ALLOCATION_TYPE_PINNED;
  static constexpr auto location_device = CU_MEM_LOCATION_TYPE_DEVICE;
  static constexpr auto granularity_minimum = CU_MEM_ALLOC_GRANULARITY_MINIMUM;
  static constexpr auto access_read = CU_MEM_ACCESS_FLAGS_PROT_READ;
  static constexpr auto access_read_write = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  static constexpr auto function_max_threads = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
  static constexpr auto function_static_shared = CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
  static constexpr auto function_registers = CU_FUNC_ATTRIBUTE_NUM_REGS;
  static constexpr auto function_local = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
  static constexpr auto function_constant = CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES;
  static constexpr auto function_ptx_version = CU_FUNC_ATTRIBUTE_PTX_VERSION;
  static constexpr auto function_binary_version = CU_FUNC_ATTRIBUTE_BINARY_VERSION;
  static constexpr auto limit_printf_bytes = CU_LIMIT_PRINTF_FIFO_SIZE;
  static constexpr std::array limits{CU_LIMIT_STACK_SIZE,
                                     limit_printf_bytes,
                                     CU_LIMIT_MALLOC_HEAP_SIZE,
                                     CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT,
                                     CU_LIMIT_MAX_L2_FETCH_GRANULARITY,
                                     CU_LIMIT_PERSISTING_L2_CACHE_SIZE};
  static constexpr std::array cache_preferences{CU_FUNC_CACHE_PREFER_NONE, CU_FUNC_CACHE_PREFER_SHARED,
                                                CU_FUNC_CACHE_PREFER_L1, CU_FUNC_CACHE_PREFER_EQUAL};
  static constexpr driver::PointerAttributes<PointerAttribute> pointer_attributes{
      .device_pointer = CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
      .host_pointer = CU_POINTER_ATTRIBUTE_HOST_POINTER,
      .is_managed = CU_POINTER_ATTRIBUTE_IS_MANAGED,
      .ordinal = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
      .range_start = CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
      .range_bytes = CU_POINTER_ATTRIBUTE_RANGE_SIZE,
      .is_plain = CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE};
  static constexpr bool has_separate_contexts = true;
  static constexpr bool uploads_pageable = true;
  static constexpr bool has_launch_attributes = true;
  static constexpr bool orders_replays = true;
  static constexpr bool checks_updates = true;
  static constexpr bool polls_for_events = false;
  static constexpr driver::Attributes<CUdevice_attribute> attributes{
      .integrated = CU_DEVICE_ATTRIBUTE_INTEGRATED,
      .warp_size = CU_DEVICE_ATTRIBUTE_WARP_SIZE,
      .cooperative_launch = CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
      .host_registration = CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED,
      .managed_memory = CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
      .concurrent_managed_access = CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
      .memory_pools = CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
      .virtual_memory = CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
      .multiprocessors = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
      .resident_threads = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
      .multiprocessor_shared_bytes = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
      .max_grid = {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                   CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
      .max_block = {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
      .max_block_threads = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
      .sharing = CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED};

  static constexpr const backend::Annotations* annotations = &nvtx;

  /// Once CUPTI has replayed a kernel on a thread with no current context, it makes no more callbacks there.
  static inline constinit std::atomic<bool> launches_are_replayed{false};

  /// Drivers from CUDA 13 on take the context of a call from its function, stream or event. Older ones are not known
  /// to.
  static inline constinit bool reads_handles = false;

  /// Filled in as the driver starts.
  static inline constinit Symbols api{};

  /// If the push fails, so does the call that it was for, with the driver's own reason.
  class Scope {
   public:
    explicit Scope(Context context) noexcept {
      Context current = nullptr;
      api.context_current(&current);
      pushed_ = current != context && api.context_push(context) == success;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (Context popped = nullptr; pushed_) api.context_pop(&popped);
    }

   private:
    bool pushed_;
  };

  static Result wait_for_all() noexcept { return api.device_synchronize(); }
  static std::array<Stream, 3> default_streams() noexcept { return {nullptr, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD}; }
  /// A library's kernel takes its context from the stream, so the usual launch leaves the current one alone.
  static bool needs_scope(Stream stream) noexcept {
    return driver::as_handle(stream) <= driver::as_handle(CU_STREAM_PER_THREAD) ||
           launches_are_replayed.load(std::memory_order_relaxed);
  }
  /// The driver checks a copy's addresses against the current context, if there is one, and not against the stream's.
  /// With none, it refuses a copy that runs from one mapping into the next, and those may be other code's.
  static bool misleads_copy(Context context, const backend::Copy& run) noexcept {
    Context current = nullptr;
    api.context_current(&current);
    if (current != nullptr) return current != context;
    // Every granularity of mappings is a multiple of this.
    constexpr std::size_t grain = std::size_t{64} << 10U;
    return std::max(run.from % grain, run.to % grain) + run.box.bytes > grain;
  }
  static bool handles_give_context() noexcept {
    return reads_handles && !launches_are_replayed.load(std::memory_order_relaxed);
  }
  static backend::Status check_launch(const backend::Launch& /*launch*/, Stream /*stream*/) noexcept { return {}; }
  /// Addresses are unified: the driver knows the direction from them.
  static Result copy(const backend::Copy& copy, Stream stream) noexcept {
    return copy.box.is_run() ? api.copy(copy.to, copy.from, copy.box.bytes, stream) : copy_box(copy, stream);
  }
  static Result allow_shared(Function function, int bytes) noexcept {
    return api.function_set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
  }
  static int rate(std::string_view architecture, const DeviceProperties& device) noexcept {
    return cuda::rate(architecture, device.compute_capability);
  }
  static bool prints(const backend::Code& code) noexcept { return cuda::prints(code); }

  static bool controls_contexts() noexcept { return true; }
  static backend::Handle handle_of(Context context) noexcept { return driver::as_handle(context); }

  static Context open(int device);
  static void close(int device, Context context, driver::Tenure tenure) noexcept;
  static Result read_primary(int device, unsigned& flags, bool& active) noexcept;
  static Result write_primary(int device, unsigned flags) noexcept;
  static Result reset_primary(int device) noexcept;
  static std::optional<Context> current();
  static Result push(Context context, std::uint64_t& previous) noexcept;
  static void pop(std::uint64_t previous) noexcept;
  static Context create(int device, unsigned flags);
  static void check_adoptable(int device, Context context);
  static int device_of(Context context);
  static bool is_primary(int device, Context context) noexcept;
  static std::uint64_t generation_of(Context context) noexcept;

  static std::string start();
  static void read_versions(backend::Cache& cache, Versions& versions) noexcept;
  static ErrorDetails describe_code(backend::Cache& cache, int code, bool of_runtime);
  static Result identify(Stream stream, std::uint64_t& number) noexcept;
  static std::unique_ptr<backend::ExternalMemory> external_memory(driver::Home<Vendor> context);
  static std::unique_ptr<backend::Profiling> profiling(Context context, int device, const DeviceProperties& properties);
  static std::unique_ptr<backend::Semaphores> semaphores(driver::Home<Vendor> context);
  static std::unique_ptr<backend::Module> wrap_module(driver::Home<Vendor> context, const DeviceProperties& device,
                                                      backend::Handle handle);
  static void complete(DeviceProperties& properties, CUdevice device);
  static backend::Capabilities capabilities(const DeviceProperties& device);
  static std::unique_ptr<backend::Linker> linker(Context context, const DeviceProperties& device);
  static Result launch_with_attributes(Function function, const backend::Launch& launch, Stream stream) noexcept;
  static Result upload_pageable(std::span<const std::byte> from, backend::Address to, Stream stream,
                                bool& taken) noexcept;
  static Result fill_rows(const backend::Fill& fill, Stream stream) noexcept;
  static Result attach(Stream stream, backend::Address start, Attachment attachment) noexcept;
  static Result prefer_cache(Function function, CachePreference preference) noexcept;
  static Result capture_leaves(Stream stream, const Node*& leaves, std::size_t& count) noexcept;
  static Result node_dependencies(Node node, Node* dependencies, std::size_t* count);
  static Result update(GraphExec executable, Graph graph, const char*& refusal) noexcept;
  static Result set_copy(Context context, GraphExec executable, Node node, Node from,
                         const backend::Copy* run) noexcept;
  static Result set_fill(Context context, GraphExec executable, Node node, Node from) noexcept;
  static std::optional<TextureLimits> texture_limits(CUdevice device, std::vector<Feature>& features);
  static Result create_surface(Surface* surface, Array array) noexcept;
  static Result copy_texels(const backend::TexelCopy& copy, Array from, Array to, Stream stream) noexcept;
  static ErrorDetails describe(Result result);
  static void check_borrowed(Context context, Stream stream);
  static std::unique_ptr<backend::Module> load(driver::Home<Vendor> context, const DeviceProperties& device,
                                               const backend::Code& code);

 private:
  static Result copy_box(const backend::Copy& copy, Stream stream) noexcept;
};

inline void check(CUresult result, std::string_view doing) { driver::check<Vendor>(result, doing); }

}  // namespace gantry::cuda
