#pragma once

#include <hip/hip_runtime_api.h>

// Each row: our name, and the runtime's. The headers rename a function whose signature has changed, so a name is
// expanded before it is quoted.
// clang-format off
#define GANTRY_HIP_REQUIRED(X)                                           \
  X(init, hipInit)                                                       \
  X(runtime_version, hipRuntimeGetVersion)                               \
  X(error_name, hipGetErrorName)                                         \
  X(error_description, hipGetErrorString)                                \
  X(take_last_error, hipGetLastError)                                    \
  X(device_count, hipGetDeviceCount)                                     \
  X(device_get, hipDeviceGet)                                            \
  X(device_name, hipDeviceGetName)                                       \
  X(device_memory, hipDeviceTotalMem)                                    \
  X(device_attribute, hipDeviceGetAttribute)                             \
  X(device_properties, hipGetDeviceProperties)                           \
  X(device_bus, hipDeviceGetPCIBusId)                                    \
  X(device_synchronize, hipDeviceSynchronize)                            \
  X(current_device, hipGetDevice)                                        \
  X(context_activate, hipSetDevice)                                      \
  X(priority_range, hipDeviceGetStreamPriorityRange)                     \
  X(set_limit, hipDeviceSetLimit)                                        \
  X(memory_info, hipMemGetInfo)                                          \
  X(allocate, hipMalloc)                                                 \
  X(free, hipFree)                                                       \
  X(allocate_host, hipHostMalloc)                                        \
  X(free_host, hipHostFree)                                              \
  X(mapped_address, hipHostGetDevicePointer)                             \
  X(copy, hipMemcpyAsync)                                                \
  X(copy_rows, hipMemcpy2DAsync)                                         \
  X(fill_8, hipMemsetD8Async)                                            \
  X(fill_16, hipMemsetD16Async)                                          \
  X(fill_32, hipMemsetD32Async)                                          \
  X(fill_rows_8, hipMemset2DAsync)                                       \
  X(stream_create, hipStreamCreateWithPriority)                          \
  X(stream_destroy, hipStreamDestroy)                                    \
  X(stream_query, hipStreamQuery)                                        \
  X(stream_synchronize, hipStreamSynchronize)                            \
  X(stream_wait_event, hipStreamWaitEvent)                               \
  X(stream_get_device, hipStreamGetDevice)                               \
  X(stream_get_priority, hipStreamGetPriority)                           \
  X(stream_begin_capture, hipStreamBeginCapture)                         \
  X(stream_end_capture, hipStreamEndCapture)                             \
  X(stream_capture_info, hipStreamGetCaptureInfo)                        \
  X(exchange_capture_mode, hipThreadExchangeStreamCaptureMode)           \
  X(event_create, hipEventCreateWithFlags)                               \
  X(event_destroy, hipEventDestroy)                                      \
  X(event_record, hipEventRecord)                                        \
  X(event_query, hipEventQuery)                                          \
  X(event_synchronize, hipEventSynchronize)                              \
  X(event_elapsed_time, hipEventElapsedTime)                             \
  X(graph_instantiate, hipGraphInstantiateWithFlags)                     \
  X(graph_destroy, hipGraphDestroy)                                      \
  X(graph_exec_destroy, hipGraphExecDestroy)                             \
  X(graph_launch, hipGraphLaunch)                                        \
  X(graph_upload, hipGraphUpload)                                        \
  X(graph_update, hipGraphExecUpdate)                                    \
  X(graph_nodes, hipGraphGetNodes)                                       \
  X(capture_leaves, hipStreamGetCaptureInfo_v2)                          \
  X(node_type, hipGraphNodeGetType)                                      \
  X(node_dependencies, hipGraphNodeGetDependencies)                      \
  X(get_launch_node, hipGraphKernelNodeGetParams)                        \
  X(get_fill_node, hipGraphMemsetNodeGetParams)                          \
  X(set_launch_node, hipGraphExecKernelNodeSetParams)                    \
  X(set_run_node, hipGraphExecMemcpyNodeSetParams1D)                     \
  X(set_fill_node, hipGraphExecMemsetNodeSetParams)                      \
  X(launch_kernel, hipModuleLaunchKernel)                                \
  X(launch_host_function, hipLaunchHostFunc)                             \
  X(module_load, hipModuleLoadData)                                      \
  X(module_unload, hipModuleUnload)                                      \
  X(module_function, hipModuleGetFunction)                               \
  X(module_variable, hipModuleGetGlobal)                                 \
  X(function_get_attribute, hipFuncGetAttribute)                         \
  X(occupancy_blocks, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)

// Null where the runtime lacks them, which turns off one feature.
#define GANTRY_HIP_OPTIONAL(X)                                           \
  X(driver_version, hipDriverGetVersion)                                 \
  X(device_reset, hipDeviceReset)                                        \
  X(context_flags, hipGetDeviceFlags)                                    \
  X(set_device_flags, hipSetDeviceFlags)                                 \
  X(get_limit, hipDeviceGetLimit)                                        \
  X(get_cache, hipDeviceGetCacheConfig)                                  \
  X(set_cache, hipDeviceSetCacheConfig)                                  \
  X(register_host, hipHostRegister)                                      \
  X(unregister_host, hipHostUnregister)                                  \
  X(allocate_managed, hipMallocManaged)                                  \
  X(advise, hipMemAdvise)                                                \
  X(prefetch, hipMemPrefetchAsync)                                       \
  X(pointer_attribute, hipPointerGetAttribute)                           \
  X(default_pool, hipDeviceGetDefaultMemPool)                            \
  X(pool_create, hipMemPoolCreate)                                       \
  X(pool_destroy, hipMemPoolDestroy)                                     \
  X(pool_allocate, hipMallocFromPoolAsync)                               \
  X(free_in_order, hipFreeAsync)                                         \
  X(pool_get_attribute, hipMemPoolGetAttribute)                          \
  X(pool_set_attribute, hipMemPoolSetAttribute)                          \
  X(pool_trim, hipMemPoolTrimTo)                                         \
  X(granularity, hipMemGetAllocationGranularity)                         \
  X(reserve, hipMemAddressReserve)                                       \
  X(unreserve, hipMemAddressFree)                                        \
  X(pages_create, hipMemCreate)                                          \
  X(pages_release, hipMemRelease)                                        \
  X(map, hipMemMap)                                                      \
  X(unmap, hipMemUnmap)                                                  \
  X(set_access, hipMemSetAccess)                                         \
  X(share_memory, hipIpcGetMemHandle)                                    \
  X(open_memory, hipIpcOpenMemHandle)                                    \
  X(close_memory, hipIpcCloseMemHandle)                                  \
  X(share_event, hipIpcGetEventHandle)                                   \
  X(open_event, hipIpcOpenEventHandle)                                   \
  X(can_access_peer, hipDeviceCanAccessPeer)                             \
  X(enable_peer, hipDeviceEnablePeerAccess)                              \
  X(disable_peer, hipDeviceDisablePeerAccess)                            \
  X(array_create, hipArray3DCreate)                                      \
  X(array_destroy, hipArrayDestroy)                                      \
  X(mipmap_create, hipMipmappedArrayCreate)                              \
  X(mipmap_level, hipMipmappedArrayGetLevel)                             \
  X(mipmap_destroy, hipMipmappedArrayDestroy)                            \
  X(texture_create, hipTexObjectCreate)                                  \
  X(texture_destroy, hipTexObjectDestroy)                                \
  X(surface_create, hipCreateSurfaceObject)                              \
  X(surface_destroy, hipDestroySurfaceObject)                            \
  X(copy_box, hipMemcpy3DAsync)                                          \
  X(launch_cooperative_kernel, hipModuleLaunchCooperativeKernel)
// clang-format on

#define GANTRY_HIP_QUOTE(symbol) #symbol

namespace gantry::hip {
namespace one_type {

/// Hides the template that overloads it, which would leave it with no one type. It is never defined.
hipError_t hipMallocFromPoolAsync(void**, size_t, hipMemPool_t, hipStream_t);  // NOLINT(readability-*)
static_assert(requires(decltype(&hipMallocFromPoolAsync) function) { function = &::hipMallocFromPoolAsync; });

struct Symbols {
#define GANTRY_DECLARE(member, symbol) decltype(&(symbol)) member = nullptr;  // NOLINT(bugprone-macro-parentheses)
  GANTRY_HIP_REQUIRED(GANTRY_DECLARE)
  GANTRY_HIP_OPTIONAL(GANTRY_DECLARE)
#undef GANTRY_DECLARE
  /// hipStreamBeginCaptureToGraph, which the headers lack before ROCm 6.2.
  hipError_t (*stream_capture_into)(hipStream_t, hipGraph_t, const hipGraphNode_t* after, const void* edges,
                                    size_t count, hipStreamCaptureMode) = nullptr;
};

}  // namespace one_type

using one_type::Symbols;

}  // namespace gantry::hip
