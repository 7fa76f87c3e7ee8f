#include "cuda/vendor.hpp"

#include <bit>

#include "cuda/errors.hpp"
#include "cuda/launch.hpp"
#include "cuda/toolkit.hpp"

namespace gantry::cuda {

namespace {

/// Whether some GPU shares the host's page tables, so that the driver need not stage an upload. Set as it starts.
constinit bool may_read_pageable_later = false;

}  // namespace

std::string Vendor::start() {
  api = load_symbols();
  check(api.init(0), "starting the NVIDIA driver");
  listen_to_the_driver();
  const int version = installed_driver_version();
  reads_handles = version >= 13000;
  return text::join("CUDA ", version / 1000, '.', version % 1000 / 10);
}

void Vendor::read_versions(backend::Cache& cache, Versions& versions) noexcept {
  const auto decoded = [](int version) { return Version{version / 1000, version % 1000 / 10}; };
  // What fails is absent.
  static_cast<void>(backend::guarded([&] {
    if (const int version = installed_driver_version(); version != 0) versions.driver = decoded(version);
    int version = 0;
    const auto read = open_runtime(cache).find<int (*)(int*)>("cudaRuntimeGetVersion");
    if (read != nullptr && read(&version) == 0) versions.runtime = decoded(version);
  }));
}

void Vendor::complete(DeviceProperties& properties, CUdevice device) {
  const auto get = [&](CUdevice_attribute which) { return driver::attribute<Vendor>(device, which); };
  CUuuid uuid{};
  check(api.device_uuid(&uuid, device), "reading a device's UUID");
  const ComputeCapability capability{static_cast<int>(get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)),
                                     static_cast<int>(get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))};
  properties.uuid = std::bit_cast<Uuid>(uuid);
  if (get(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) != 0) may_read_pageable_later = true;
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
  if (!may_read_pageable_later) capabilities.least_driver_upload = std::size_t{32} << 10U;
  if (api.can_link()) capabilities.features.push_back(Feature::dynamic_parallelism);
  if (has_clusters(device)) capabilities.features.push_back(Feature::cluster_launch);
  if (has_dependent_launch(device)) capabilities.features.push_back(Feature::dependent_launch);
  if (api.can_reflect()) capabilities.features.push_back(Feature::kernel_reflection);
  return capabilities;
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

Vendor::Result Vendor::upload_pageable(std::span<const std::byte> from, backend::Address to, Stream stream,
                                       bool& taken) noexcept {
  // The driver would read later from what other code has pinned, or from managed memory.
  for (const std::byte* end : {from.data(), &from.back()}) {
    auto asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* answer = &type;
    if (api.pointer_attributes(1, &asked, &answer, driver::as_handle(end)) != success || type != 0) return success;
  }
  taken = true;
  return api.copy_to_device(to, from.data(), from.size(), stream);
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
  const auto index = static_cast<std::size_t>(preference);
  return index < cache_preferences.size() ? api.function_set_cache(function, cache_preferences[index])
                                          : CUDA_ERROR_INVALID_VALUE;
}

Vendor::Result Vendor::identify(Stream stream, std::uint64_t& number) noexcept {
  unsigned long long id = 0;
  const Result result = api.stream_get_id(stream, &id);
  number = id;
  return result;
}

void Vendor::check_borrowed(Context context, Stream stream) {
  Context owner = nullptr;
  check(api.stream_get_context(stream, &owner), "reading a borrowed stream's context");
  if (owner != context)
    backend::fail(ErrorCode::invalid_argument, "the stream to wrap is not of this device's context");
}

}  // namespace gantry::cuda
