// What HIP's texture calls have of their own. These two are of the other style of its API: there is no surface in that
// of the rest, and ROCm would run a copy of that style at once, even in a capture.

#include <bit>

#include "hip/vendor.hpp"

namespace gantry::hip {

Vendor::Result Vendor::create_surface(Surface* surface, Array array) noexcept {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = reinterpret_cast<hipArray_t>(array);
  return api.surface_create(surface, &resource);
}

Vendor::Result Vendor::copy_texels(const backend::TexelCopy& copy, Array from, Array to, Stream stream) noexcept {
  const auto buffer_of = [&](const backend::TexelPlace& place) -> hipPitchedPtr {
    if (place.array != nullptr) return {};
    const Pitches& pitches = place.pitches;
    return {std::bit_cast<void*>(place.address), pitches.row_bytes, copy.extent.width * copy.texel_bytes,
            pitches.slice_bytes / pitches.row_bytes};
  };
  hipMemcpy3DParms box{};
  box.srcArray = reinterpret_cast<hipArray_t>(from);
  box.srcPos = {copy.from.first.x, copy.from.first.y, copy.from.first.z};
  box.srcPtr = buffer_of(copy.from);
  box.dstArray = reinterpret_cast<hipArray_t>(to);
  box.dstPos = {copy.to.first.x, copy.to.first.y, copy.to.first.z};
  box.dstPtr = buffer_of(copy.to);
  box.extent = {copy.extent.width, copy.extent.height, copy.extent.depth};
  box.kind = static_cast<decltype(box.kind)>(hipMemcpyDefault);
  return api.copy_box(&box, stream);
}

}  // namespace gantry::hip
