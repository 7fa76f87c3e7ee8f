#include "cuda/vendor.hpp"

#include <array>
#include <bit>
#include <utility>

#include "cuda/launch.hpp"

namespace gantry::cuda {
namespace {

using enum ErrorCode;
using Mapping = std::pair<CUresult, ErrorCode>;

constexpr auto neutral_codes = std::to_array<Mapping>({
    {CUDA_ERROR_INVALID_VALUE, invalid_argument},
    {CUDA_ERROR_INVALID_HANDLE, invalid_argument},
    {CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, invalid_argument},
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
    {CUDA_ERROR_INVALID_CLUSTER_SIZE, limit_exceeded},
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

}  // namespace

std::string Vendor::start() {
  api = load_symbols();
  check(api.init(0), "starting the NVIDIA driver");
  const int version = installed_driver_version();
  return text::join("CUDA ", version / 1000, '.', version % 1000 / 10);
}

void Vendor::complete(DeviceProperties& properties, CUdevice device) {
  const auto get = [&](CUdevice_attribute which) { return driver::attribute<Vendor>(device, which); };
  CUuuid uuid{};
  check(api.device_uuid(&uuid, device), "reading a device's UUID");
  const ComputeCapability capability{static_cast<int>(get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)),
                                     static_cast<int>(get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))};
  properties.uuid = std::bit_cast<Uuid>(uuid);
  properties.architecture = text::join("sm_", capability.major, capability.minor);
  properties.compute_capability = capability;
  properties.driver.insert(0, "NVIDIA, ");
  properties.multiprocessors.max_blocks = get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  properties.multiprocessors.registers = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  properties.limits.max_shared_bytes = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  properties.limits.max_parameter_bytes = capability.major >= 7 && installed_driver_version() >= 12010 ? 32764 : 4096;
}

backend::Capabilities Vendor::capabilities(const DeviceProperties& device) {
  backend::Capabilities capabilities{{Feature::jit_options},
                                     {ModuleFormat::ptx, ModuleFormat::cubin, ModuleFormat::fatbin}};
  if (api.can_link()) capabilities.features.push_back(Feature::dynamic_parallelism);
  if (has_clusters(device)) capabilities.features.push_back(Feature::cluster_launch);
  if (has_dependent_launch(device)) capabilities.features.push_back(Feature::dependent_launch);
  if (api.can_reflect()) capabilities.features.push_back(Feature::kernel_reflection);
  return capabilities;
}

// The primary context, which the CUDA runtime and its libraries use too.
Vendor::Context Vendor::open(CUdevice device) {
  Context context = nullptr;
  check(api.primary_context_retain(&context, device), "starting the device's primary context");
  return context;
}

Vendor::Result Vendor::copy_box(const backend::Copy& copy, Stream stream) noexcept {
  const auto rows_in_slice = [&](const Pitches& pitches) {
    return copy.box.slices == 1 ? copy.box.rows : pitches.slice_bytes / pitches.row_bytes;
  };
  CUDA_MEMCPY3D box{};
  box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  box.srcDevice = copy.from;
  box.srcPitch = copy.from_pitches.row_bytes;
  box.srcHeight = rows_in_slice(copy.from_pitches);
  box.dstDevice = copy.to;
  box.dstPitch = copy.to_pitches.row_bytes;
  box.dstHeight = rows_in_slice(copy.to_pitches);
  box.WidthInBytes = copy.box.bytes;
  box.Height = copy.box.rows;
  box.Depth = copy.box.slices;
  return api.copy_box(&box, stream);
}

Vendor::Result Vendor::fill_rows(const backend::Fill& fill, Stream stream) noexcept {
  const auto with = [&](auto function, auto value) {
    return function(fill.to, fill.pitch, value, fill.bytes / sizeof value, fill.rows, stream);
  };
  return fill.period == 1   ? with(api.fill_rows_8, static_cast<std::uint8_t>(fill.word))
         : fill.period == 2 ? with(api.fill_rows_16, static_cast<std::uint16_t>(fill.word))
                            : with(api.fill_rows_32, fill.word);
}

Vendor::Result Vendor::attach(Stream stream, backend::Address start, Attachment attachment) noexcept {
  const unsigned flags = attachment == Attachment::global ? attach_global
                         : attachment == Attachment::host ? attach_host
                                                          : unsigned{CU_MEM_ATTACH_SINGLE};
  return api.attach(stream, start, 0, flags);
}

Vendor::Result Vendor::prefer_cache(Function function, CachePreference preference) noexcept {
  constexpr std::array choices{CU_FUNC_CACHE_PREFER_NONE, CU_FUNC_CACHE_PREFER_SHARED, CU_FUNC_CACHE_PREFER_L1,
                               CU_FUNC_CACHE_PREFER_EQUAL};
  const auto index = static_cast<std::size_t>(preference);
  return index < choices.size() ? api.function_set_cache(function, choices[index]) : CUDA_ERROR_INVALID_VALUE;
}

ErrorDetails Vendor::describe(Result result) {
  const char* name = nullptr;
  const char* description = nullptr;
  api.error_name(result, &name);
  api.error_description(result, &description);
  const int code = result;
  return {.code = driver::neutral_code(neutral_codes, result),
          .native = {code, name != nullptr ? name : text::join("CUresult ", code),
                     description != nullptr ? description : "not described by the driver"}};
}

void Vendor::check_borrowed(Context context, Stream stream) {
  Context owner = nullptr;
  check(api.stream_get_context(stream, &owner), "reading a borrowed stream's context");
  if (owner != context) backend::fail(invalid_argument, "the stream to borrow is not of this device's primary context");
}

}  // namespace gantry::cuda
