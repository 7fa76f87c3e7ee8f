#pragma once

#include <memory>
#include <string>

#include <gantry/texture.hpp>

#include "api/src/retained.hpp"
#include "backends/contract/textures.hpp"

namespace gantry::detail {

struct TextureArrayState : Deferred, std::enable_shared_from_this<TextureArrayState> {
  TextureArrayState(DeviceState& owner, const TextureArrayOptions& asked) : device(owner), options(asked) {}
  bool may_block() const noexcept override { return true; }

  DeviceState& device;
  const TextureArrayOptions options;
  /// Null if it has no texels.
  std::unique_ptr<backend::TextureArray> array;
};

/// Of a texture or a surface.
struct TextureState {
  struct Body : Deferred {
    explicit Body(DeviceState& owner) : device(owner) {}
    bool may_block() const noexcept override { return true; }

    DeviceState& device;
    std::unique_ptr<backend::Texture> texture;
  };

  explicit TextureState(DeviceState& owner) : device(owner), body(new Body(owner), &defer<Body>) {}

  DeviceState& device;
  Retained texels;
  /// Last, so that it is released before them.
  const std::unique_ptr<Body, void (*)(Body*) noexcept> body;
};

/// "unorm8x4"
std::string to_text(const TextureFormat& format);

/// Refuses a type that is neither a byte, a channel nor a texel of the format.
void check_elements(const Elements& elements, const TextureFormat& format);

}  // namespace gantry::detail
