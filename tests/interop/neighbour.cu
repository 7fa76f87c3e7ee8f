#include <cublas_v2.h>
#include <cuda.h>
#include <dlfcn.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "tests/interop/neighbour.hpp"

__global__ void increment(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] += 1;
}

struct Square {
  __device__ float operator()(float value) const { return value * value; }
};

bool neighbour_increment(CUstream_st* stream, float* values, int count) {
  increment<<<(count + 255) / 256, 256, 0, stream>>>(values, count);
  return cudaGetLastError() == cudaSuccess;
}

bool neighbour_square(CUstream_st* stream, float* values, int count) {
  thrust::transform(thrust::cuda::par_nosync.on(stream), values, values + count, values, Square());
  return cudaGetLastError() == cudaSuccess;
}

bool neighbour_sort(CUstream_st* stream, float* values, int count) {
  thrust::sort(thrust::cuda::par.on(stream), values, values + count);
  return cudaGetLastError() == cudaSuccess;
}

bool neighbour_multiply(CUstream_st* stream, const float* left, const float* right, float* product, int side) {
  static cublasHandle_t handle = nullptr;
  const float one = 1;
  const float zero = 0;
  return (handle != nullptr || cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS) &&
         cublasSetStream(handle, stream) == CUBLAS_STATUS_SUCCESS &&
         cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, left, side, right, side, &zero, product,
                     side) == CUBLAS_STATUS_SUCCESS;
}

CUmod_st* neighbour_module() {
  const auto module_of =
      reinterpret_cast<decltype(&cuFuncGetModule)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuFuncGetModule"));
  cudaFunction_t function = nullptr;
  CUmodule module = nullptr;
  if (cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(increment)) == cudaSuccess)
    module_of(&module, function);
  return module;
}
