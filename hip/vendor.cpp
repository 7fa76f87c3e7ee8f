#include "hip/vendor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "backends/driver/stream.hpp"

namespace gantry::hip {
namespace {

using enum ErrorCode;
using Mapping = std::pair<hipError_t, ErrorCode>;

constexpr auto neutral_codes = std::to_array<Mapping>({
    {hipErrorNoDevice, unavailable},
    {hipErrorInvalidValue, invalid_argument},
    {hipErrorInvalidHandle, invalid_argument},
    {hipErrorHostMemoryAlreadyRegistered, invalid_argument},
    {hipErrorOutOfMemory, out_of_memory},
    {hipErrorNotFound, not_found},
    {hipErrorNotSupported, unsupported},
    {hipErrorInvalidImage, invalid_module},
    {hipErrorInvalidKernelFile, invalid_module},
    {hipErrorInvalidSource, invalid_module},
    {hipErrorNoBinaryForGpu, invalid_module},
    {hipErrorSharedObjectInitFailed, invalid_module},
    {hipErrorLaunchOutOfResources, limit_exceeded},
    {hipErrorCooperativeLaunchTooLarge, limit_exceeded},
    // The device is unusable after these.
    {hipErrorIllegalAddress, device_fault},
    {hipErrorLaunchTimeOut, device_fault},
    {hipErrorAssert, device_fault},
    {hipErrorLaunchFailure, device_fault},
    {hipErrorECCNotCorrectable, device_fault},
});

/// Never destroyed, since errors are described until the process ends.
const platform::Runtime& runtime() {
  static const auto* const loaded = [] {
    platform::Runtime found = platform::load_runtime();
    return new platform::Runtime(std::move(found));
  }();
  return *loaded;
}

ErrorDetails details_of(hipError_t result) {
  const Symbols& api = runtime().symbols;
  const int code = result;
  return {.code = result == hipErrorUnknown ? runtime().unknown_error : driver::neutral_code(neutral_codes, result),
          .native = {code, api.error_name(result), api.error_description(result)}};
}

}  // namespace

std::string Vendor::start() {
  api = runtime().symbols;
  const hipError_t result = api.init(0);
  if (result == hipErrorNoDevice || result == hipErrorInvalidDevice) {
    ErrorDetails failure = describe(result);
    failure.code = unavailable;
    failure.message = text::join(runtime().version, " has no device");
    throw backend::Failure(std::move(failure));
  }
  check(result, "starting the HIP runtime");
  return runtime().version;
}

void Vendor::read_versions(backend::Cache& /*cache*/, Versions& versions) noexcept {
  const auto read = [](hipError_t (*function)(int*)) -> std::optional<Version> {
    int number = 0;
    if (function == nullptr || function(&number) != hipSuccess || number == 0) return std::nullopt;
    // On NVIDIA's platform it is CUDA's.
    if (number < 1000000) return Version{number / 1000, number % 1000 / 10};
    return Version{number / 10000000, number / 100000 % 100, number % 100000};
  };
  // What fails is absent.
  static_cast<void>(backend::guarded([&] {
    versions.driver = read(runtime().symbols.driver_version);
    versions.runtime = read(runtime().symbols.runtime_version);
  }));
}

void Vendor::complete(DeviceProperties& properties, int device) {
  // ROCm gives 65,536 or 2^31 - 1 for these, by its version. With CUDA's figure, only x can exceed 2^32 threads.
  Dim3& grid = properties.limits.max_grid;
  grid = Dim3(std::min<std::uint32_t>(grid.x, INT32_MAX), std::min(grid.y, 65535U), std::min(grid.z, 65535U));
  properties.limits.max_shared_bytes = driver::attribute<Vendor>(device, hipDeviceAttributeMaxSharedMemoryPerBlock);
  properties.limits.max_parameter_bytes = 4096;
  platform::complete(properties, device);
}

backend::Capabilities Vendor::capabilities(const DeviceProperties& /*device*/) {
  return {.features = {Feature::kernel_reflection}, .formats = runtime().formats, .widest_pitched_fill = 1};
}

// ROCm finds the direction from the addresses, and a wrong one is undefined. Gantry's does not tell a view of foreign
// pinned memory from one of device memory.
Vendor::Result Vendor::copy(const backend::Copy& copy, Stream stream) noexcept {
  const auto pointer = [](backend::Address address) { return std::bit_cast<void*>(address); };
  if (copy.box.is_run())
    return api.copy(pointer(copy.to), pointer(copy.from), copy.box.bytes, hipMemcpyDefault, stream);
  Result result = success;
  for (std::size_t slice = 0; slice < copy.box.slices && result == success; ++slice) {
    result = api.copy_rows(pointer(copy.to + slice * copy.to_pitches.slice_bytes), copy.to_pitches.row_bytes,
                           pointer(copy.from + slice * copy.from_pitches.slice_bytes), copy.from_pitches.row_bytes,
                           copy.box.bytes, copy.box.rows, hipMemcpyDefault, stream);
  }
  return result;
}

Vendor::Result Vendor::fill_rows(const backend::Fill& fill, Stream stream) noexcept {
  return api.fill_rows_8(std::bit_cast<void*>(fill.to), fill.pitch, static_cast<std::uint8_t>(fill.word), fill.bytes,
                         fill.rows, stream);
}

// ROCm would end every capture in the process, on any device.
Vendor::Result Vendor::wait_for_all() noexcept {
  return NativeStream::is_any_capturing() ? success : api.device_synchronize();
}

backend::Status Vendor::check_rare_launch(const backend::Launch& launch, Stream stream) noexcept {
  return backend::guarded([&] {
    if (const std::uint64_t threads = std::uint64_t{launch.grid.x} * launch.block.x; threads > UINT32_MAX) {
      backend::fail(limit_exceeded, "the launch has ", threads, " threads along x, but HIP allows ", UINT32_MAX,
                    "; spread the grid over y, or have each thread loop");
    }
    // ROCm would run it at once, or record it as a plain launch, whose blocks could then wait for each other for ever.
    if (driver::capture_of<Vendor>(stream).status != CaptureStatus::none)
      backend::fail(capture_failed, "HIP cannot capture a launch with the feature cooperative_launch");
  });
}

ErrorDetails Vendor::describe(Result result) {
  // Otherwise the program's own hipGetLastError() would report what Gantry has thrown or dealt with.
  static_cast<void>(api.take_last_error());
  return details_of(result);
}

ErrorDetails Vendor::describe_code(backend::Cache& /*cache*/, int code, bool /*of_runtime*/) {
  // The enumeration cannot hold every number.
  if (code < 0 || code > hipErrorTbd) backend::fail(invalid_argument, "HIP has no such code");
  return details_of(static_cast<Result>(code));
}

void Vendor::check_borrowed(Context device, Stream stream) {
  hipDevice_t owner = 0;
  check(api.stream_get_device(stream, &owner), "reading a borrowed stream's device");
  if (owner != device) backend::fail(invalid_argument, "the stream to wrap is of hip:", owner, ", not hip:", device);
}

}  // namespace gantry::hip
