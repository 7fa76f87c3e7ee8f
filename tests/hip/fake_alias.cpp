// The libamdhip64.so that hiprtc's linker asks for the current device's architecture. The fake runtime is behind it.

#include <hip/hip_version.h>

#include <cstring>

#include "tests/hip/fake_runtime.hpp"

#if HIP_VERSION_MAJOR < 6
/// The tests' hiprtc is of ROCm 6, and reads that version's struct.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" hipError_t hipGetDevicePropertiesR0600(char* properties, int device) {
  constexpr std::size_t offset_of_architecture = 1160;
  hipDeviceProp_t older{};
  const hipError_t result = hipGetDeviceProperties(&older, device);
  std::memcpy(properties + offset_of_architecture, &older.gcnArchName, sizeof older.gcnArchName);
  return result;
}
#endif
