// The common calls of CUDA's runtime, so that host code in a kernel file parses. It is then dropped.
#pragma once

#ifdef __CUDACC_RTC__
// NVRTC refuses a host function, but takes a function without qualifiers for the device's, and drops it if it is
// unused.
#undef __host__
#define __host__
// It turns `<<<>>>` into calls of these, which it declares itself in relocatable code only.
#ifndef __CUDACC_RDC__
extern "C" __device__ void* cudaGetParameterBufferV2(void*, dim3, dim3, unsigned);
extern "C" __device__ cudaError_t cudaLaunchDeviceV2(void*, cudaStream_t);
#endif
#endif

// A call that is never compiled needs no check of its arguments. A template gives way to the toolkit's own declaration.
template <class = void>
const char* cudaGetErrorName(...);
template <class = void>
const char* cudaGetErrorString(...);

#define __GANTRY_CALL(name) \
  template <class = void>   \
  cudaError_t cuda##name(...);
__GANTRY_CALL(DeviceGetAttribute) __GANTRY_CALL(DeviceReset) __GANTRY_CALL(DeviceSynchronize) __GANTRY_CALL(EventCreate)
__GANTRY_CALL(EventCreateWithFlags) __GANTRY_CALL(EventDestroy) __GANTRY_CALL(EventElapsedTime)
__GANTRY_CALL(EventQuery) __GANTRY_CALL(EventRecord) __GANTRY_CALL(EventSynchronize) __GANTRY_CALL(Free)
__GANTRY_CALL(FreeAsync) __GANTRY_CALL(FreeHost) __GANTRY_CALL(FuncSetAttribute) __GANTRY_CALL(FuncSetCacheConfig)
__GANTRY_CALL(GetDevice) __GANTRY_CALL(GetDeviceCount) __GANTRY_CALL(GetDeviceProperties) __GANTRY_CALL(GetLastError)
__GANTRY_CALL(GetSymbolAddress) __GANTRY_CALL(HostAlloc) __GANTRY_CALL(HostGetDevicePointer) __GANTRY_CALL(HostRegister)
__GANTRY_CALL(HostUnregister) __GANTRY_CALL(LaunchCooperativeKernel) __GANTRY_CALL(LaunchKernel) __GANTRY_CALL(Malloc)
__GANTRY_CALL(MallocAsync) __GANTRY_CALL(MallocHost) __GANTRY_CALL(MallocManaged) __GANTRY_CALL(MallocPitch)
__GANTRY_CALL(MemGetInfo) __GANTRY_CALL(MemPrefetchAsync) __GANTRY_CALL(Memcpy) __GANTRY_CALL(Memcpy2D)
__GANTRY_CALL(MemcpyAsync) __GANTRY_CALL(MemcpyFromSymbol) __GANTRY_CALL(MemcpyToSymbol)
__GANTRY_CALL(MemcpyToSymbolAsync) __GANTRY_CALL(Memset) __GANTRY_CALL(MemsetAsync)
__GANTRY_CALL(OccupancyMaxActiveBlocksPerMultiprocessor) __GANTRY_CALL(OccupancyMaxPotentialBlockSize)
__GANTRY_CALL(PeekAtLastError) __GANTRY_CALL(SetDevice) __GANTRY_CALL(StreamCreate) __GANTRY_CALL(StreamCreateWithFlags)
__GANTRY_CALL(StreamDestroy) __GANTRY_CALL(StreamQuery) __GANTRY_CALL(StreamSynchronize) __GANTRY_CALL(StreamWaitEvent)
__GANTRY_CALL(ThreadSynchronize)
#undef __GANTRY_CALL
