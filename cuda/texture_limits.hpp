#pragma once

#include <cuda.h>

#include <gantry/texture_options.hpp>

namespace gantry::cuda {

/// `get` reads one of a device's attributes.
template <class Get>
TextureLimits texture_limits(const Get& get) {
  return {
      .max_tex1d = {get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH)},
      .max_tex2d = {get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH),
                    get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT)},
      .max_tex3d = {get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH), get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT),
                    get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH)},
      .max_tex1d_layered = {get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH), 1,
                            get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS)},
      .max_tex2d_layered = {get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH),
                            get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT),
                            get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS)},
      .max_linear = get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH),
      .max_pitched = {get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH),
                      get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT)},
      .max_pitch_bytes = get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH),
      .alignment_bytes = get(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT),
      .pitch_alignment_bytes = get(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT)};
}

}  // namespace gantry::cuda
