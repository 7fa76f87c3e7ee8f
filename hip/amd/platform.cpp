#include "hip/platform.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <filesystem>
#include <utility>

#include "base/os/shared_library.hpp"
#include "hip/amd/architecture.hpp"
#include "hip/amd/code_object.hpp"
#include "hip/amd/compiler.hpp"
#include "hip/amd/places.hpp"
#include "hip/vendor.hpp"

namespace gantry::hip::platform {
namespace {

using backend::fail;

std::string runtime_name(int major) { return text::join("libamdhip64.so.", major); }

bool is_file(const std::string& path) {
  std::error_code unreadable;
  return path.starts_with('/') && std::filesystem::exists(path, unreadable);
}

[[noreturn]] void refuse_version(std::string_view found) {
  fail(ErrorCode::unavailable, "the HIP runtime is ", found, ", but this plugin was built for ROCm ",
       own_major == 5 ? "5.7" : text::join(own_major), "; build Gantry with that runtime's headers, or set ROCM_PATH");
}

/// Structs and constants change between major versions, so no other will do.
os::SharedLibrary open_runtime() {
  // A program that has its own, as PyTorch does, shares streams and memory with that one only.
  if (os::SharedLibrary loaded = os::SharedLibrary::if_loaded(runtime_name(own_major))) return loaded;
  for (const int major : rocm_majors()) {
    for (const std::string& folder : rocm_folders()) {
      const std::string path = folder + runtime_name(major);
      if (major != own_major && is_file(path)) refuse_version(path);
      os::SharedLibrary library(path);
      if (library && major != own_major) refuse_version(path);
      if (library) return library;
      if (is_file(path)) fail(ErrorCode::unavailable, "the HIP runtime does not load: ", library.error());
    }
  }
  fail(ErrorCode::unavailable, "no HIP runtime is installed (there is no ", runtime_name(own_major),
       "); install ROCm, or set ROCM_PATH to it");
}

/// From "0000:c1:00.0", the four numbers, which are what Mesa's Vulkan driver gives as the UUID. HIP's own is text, and
/// is "XX" on most consumer GPUs.
Uuid uuid_of(int device) {
  std::array<char, 64> bus{};
  check(Vendor::api.device_bus(bus.data(), static_cast<int>(bus.size()) - 1, device), "reading a device's bus address");
  std::array<std::uint32_t, 4> numbers{};
  const char* at = bus.data();
  for (std::uint32_t& number : numbers)
    at = std::min(std::from_chars(at, &bus.back(), number, 16).ptr + 1, &std::as_const(bus).back());
  return std::bit_cast<Uuid>(numbers);
}

}  // namespace

Runtime load_runtime() {
  const os::SharedLibrary library = open_runtime();
  Symbols symbols;
  // Before the rest, which an older one may lack.
  library.require(symbols.runtime_version, "hipRuntimeGetVersion", runtime_name(own_major));
  int version = 0;
  const bool is_known = symbols.runtime_version(&version) == hipSuccess;
  const std::pair found(version / 10000000, version / 100000 % 100);
  const std::string name =
      is_known ? text::join("HIP ", found.first, '.', found.second) : text::join("HIP ", own_major);
  if (is_known && (found.first != own_major || found < std::pair(5, 7))) refuse_version(name);
#define GANTRY_REQUIRE(member, symbol) \
  library.require(symbols.member, GANTRY_HIP_QUOTE(symbol), runtime_name(own_major));
#define GANTRY_FIND(member, symbol) symbols.member = library.find<decltype(symbols.member)>(GANTRY_HIP_QUOTE(symbol));
  GANTRY_HIP_REQUIRED(GANTRY_REQUIRE)
  GANTRY_HIP_OPTIONAL(GANTRY_FIND)
#undef GANTRY_REQUIRE
#undef GANTRY_FIND
  symbols.stream_capture_into = library.find<decltype(symbols.stream_capture_into)>("hipStreamBeginCaptureToGraph");
  return {symbols, name, {ModuleFormat::code_object}};
}

void complete(DeviceProperties& properties, int device) {
  hipDeviceProp_t all{};
  check(Vendor::api.device_properties(&all, device), "reading a device's properties");
  properties.architecture = static_cast<const char*>(all.gcnArchName);
  properties.uuid = uuid_of(device);
  properties.driver.insert(0, "AMD, ");
  // The name comes from a table of libdrm's, which lacks new GPUs.
  if (properties.name.empty()) properties.name = "AMD " + properties.architecture;
}

// Destroying a stream waits for it, so a later one with the same handle differs only in these.
hipError_t identify(hipStream_t stream, std::uint64_t& number) noexcept {
  std::array<int, 2> device_and_priority{};
  hipError_t result = Vendor::api.stream_get_device(stream, device_and_priority.data());
  if (result == hipSuccess) result = Vendor::api.stream_get_priority(stream, &device_and_priority[1]);
  number = std::bit_cast<std::uint64_t>(device_and_priority);
  return result;
}

// On Linux, ROCm has no mipmaps, and gives every axis the address mode of the first.
std::optional<TextureLimits> texture_limits(int device, std::vector<Feature>& /*features*/) {
  // Before 6.1, a copy of texels takes any address for the start of its allocation.
  constexpr int first_sound_version = 60100000;
  int version = 0;
  if (Vendor::api.runtime_version(&version) != hipSuccess || version < first_sound_version) return std::nullopt;
  if (!driver::offers<Vendor>(device, hipDeviceAttributeImageSupport)) return std::nullopt;
  const auto get = [&](hipDeviceAttribute_t which) { return driver::attribute<Vendor>(device, which); };
  constexpr int layers = 2048;
  constexpr std::size_t largest_texel = 16;
  const std::size_t line = get(hipDeviceAttributeMaxTexture1DWidth);
  const Extent plane{get(hipDeviceAttributeMaxTexture2DWidth), get(hipDeviceAttributeMaxTexture2DHeight)};
  return TextureLimits{
      .max_tex1d = {line},
      .max_tex2d = plane,
      .max_tex3d = {get(hipDeviceAttributeMaxTexture3DWidth), get(hipDeviceAttributeMaxTexture3DHeight),
                    get(hipDeviceAttributeMaxTexture3DDepth)},
      .max_tex1d_layered = {line, 1, layers},
      .max_tex2d_layered = {plane.width, plane.height, layers},
      // It tells this one in bytes, and refuses a buffer that reaches any of the limits.
      .max_linear = get(hipDeviceAttributeMaxTexture1DLinear) / largest_texel - 1,
      .max_pitched = {plane.width - 1, plane.height - 1},
      .max_pitch_bytes = plane.width * largest_texel,
      .alignment_bytes = get(hipDeviceAttributeTextureAlignment),
      .pitch_alignment_bytes = get(hipDeviceAttributeTexturePitchAlignment)};
}

int rate(std::string_view architecture, const DeviceProperties& device) noexcept {
  return hip::rate(architecture, device.architecture);
}

std::vector<Signature> load(hipModule_t& module, const backend::Code& code, const DeviceProperties& device) {
  Metadata metadata = read_metadata(code);
  // Some versions of ROCm end the process over this.
  if (rate(metadata.architecture, device) == 0) {
    fail(ErrorCode::invalid_module, '\'', code.name, "' has code for ", metadata.architecture, ", but ", device.name,
         " is ", device.architecture);
  }
  std::vector<Signature> kernels;
  kernels.reserve(metadata.kernels.size());
  for (KernelMetadata& kernel : metadata.kernels)
    kernels.push_back({std::move(kernel.symbol), std::move(kernel.parameters), kernel.fixed_block});
  check(Vendor::api.module_load(&module, code.bytes.data()), text::join("loading '", code.name, '\''));
  return kernels;
}

bool prints(const backend::Code& code) noexcept {
  return code.bytes.find("hidden_hostcall_buffer") != std::string::npos ||
         code.bytes.find("amdhsa.printf") != std::string::npos;
}

std::unique_ptr<backend::Compiler> start_compiler(backend::Cache& cache) { return hip::start_compiler(cache); }

}  // namespace gantry::hip::platform
