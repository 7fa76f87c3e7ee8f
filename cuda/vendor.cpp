#include "cuda/vendor.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace gantry::cuda {
namespace {

using enum ErrorCode;
using Mapping = std::pair<CUresult, ErrorCode>;

constexpr auto neutral_codes = std::to_array<Mapping>({
    {CUDA_ERROR_INVALID_VALUE, invalid_argument},
    {CUDA_ERROR_INVALID_HANDLE, invalid_argument},
    {CUDA_ERROR_OUT_OF_MEMORY, out_of_memory},
    {CUDA_ERROR_NOT_FOUND, not_found},
    {CUDA_ERROR_NOT_SUPPORTED, unsupported},
    {CUDA_ERROR_NOT_PERMITTED, invalid_state},
    {CUDA_ERROR_INVALID_PTX, compilation_failed},
    {CUDA_ERROR_UNSUPPORTED_PTX_VERSION, compilation_failed},
    {CUDA_ERROR_INVALID_IMAGE, invalid_module},
    {CUDA_ERROR_INVALID_SOURCE, invalid_module},
    {CUDA_ERROR_NO_BINARY_FOR_GPU, invalid_module},
    {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, limit_exceeded},
    {CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, limit_exceeded},
    // The context is unusable after these.
    {CUDA_ERROR_ILLEGAL_ADDRESS, device_fault},
    {CUDA_ERROR_LAUNCH_TIMEOUT, device_fault},
    {CUDA_ERROR_ASSERT, device_fault},
    {CUDA_ERROR_HARDWARE_STACK_ERROR, device_fault},
    {CUDA_ERROR_ILLEGAL_INSTRUCTION, device_fault},
    {CUDA_ERROR_MISALIGNED_ADDRESS, device_fault},
    {CUDA_ERROR_INVALID_ADDRESS_SPACE, device_fault},
    {CUDA_ERROR_INVALID_PC, device_fault},
    {CUDA_ERROR_LAUNCH_FAILED, device_fault},
    {CUDA_ERROR_ECC_UNCORRECTABLE, device_fault},
    {CUDA_ERROR_NVLINK_UNCORRECTABLE, device_fault},
    {CUDA_ERROR_EXTERNAL_DEVICE, device_fault},
});

ErrorCode neutral_code(CUresult result) {
  if (result >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED && result <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD)
    return capture_failed;
  const auto* found = std::ranges::find(neutral_codes, result, &Mapping::first);
  return found != neutral_codes.end() ? found->second : backend_failure;
}

}  // namespace

ErrorDetails Vendor::describe(Result result) {
  const char* name = nullptr;
  const char* description = nullptr;
  api.error_name(result, &name);
  api.error_description(result, &description);
  const int code = result;
  return {.code = neutral_code(result),
          .native = {code, name != nullptr ? name : text::join("CUresult ", code),
                     description != nullptr ? description : "not described by the driver"}};
}

void Vendor::check_borrowed(Context context, Stream stream) {
  if (stream == CU_STREAM_PER_THREAD) {
    backend::fail(invalid_argument,
                  "the per-thread default stream cannot be borrowed, since it is another stream on each thread");
  }
  Context owner = nullptr;
  check(api.stream_get_context(stream, &owner), "reading a borrowed stream's context");
  if (owner != context) backend::fail(invalid_argument, "the stream to borrow is not of this device's primary context");
}

std::uint64_t Vendor::capture_id(Stream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  const Result result = api.stream_capture_info(stream, &status, &id);
  // The legacy stream is as good as capturing while a stream that blocks on it is.
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return UINT64_MAX;
  check(result, "asking whether a stream is capturing");
  return status == CU_STREAM_CAPTURE_STATUS_NONE ? 0 : id + 1;
}

}  // namespace gantry::cuda
