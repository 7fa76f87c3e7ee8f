#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <gantry/detail/arguments.hpp>
#include <gantry/detail/handles.hpp>
#include <gantry/device.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/extent.hpp>
#include <gantry/texture_options.hpp>

namespace gantry {

/// A box of texels in one level of an array, for a copy. It owns nothing.
class GANTRY_API TextureRegion {
 public:
  TextureRegion() noexcept = default;
  /// All of the first level.
  TextureRegion(const TextureArray& array, Location where = Location::current());
  /// A region of a temporary would dangle.
  TextureRegion(const TextureArray&&, Location = Location::current()) = delete;

  Device device() const noexcept;
  const TextureFormat& format() const;
  const Extent& extent() const noexcept { return state_.extent; }

  /// Throws if the part does not lie inside.
  TextureRegion box(const Position& first, const Extent& part, Location where = Location::current()) const;

 private:
  friend struct detail::Access;

  detail::Texels state_;
};

/// Texels in the device's own layout, which is made for filtered reads of neighbours. They start undefined.
class GANTRY_API TextureArray {
 public:
  TextureArray() noexcept = default;
  TextureArray(TextureArray&&) noexcept = default;
  TextureArray& operator=(TextureArray&&) noexcept = default;
  ~TextureArray() = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;
  const TextureArrayOptions& options() const;

  TextureRegion level(std::uint32_t index, Location where = Location::current()) const&;
  /// Of the first level.
  TextureRegion box(const Position& first, const Extent& part, Location where = Location::current()) const& {
    return level(0, where).box(first, part, where);
  }
  // A region of a temporary would dangle.
  void level(std::uint32_t, Location = {}) const&& = delete;
  void box(const Position&, const Extent&, Location = {}) const&& = delete;

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::TextureArrayState> state_;
};

namespace detail {

using SharedTexture = std::shared_ptr<const TextureState>;

/// What textures and surfaces share.
class GANTRY_API TextureBase {
 public:
  TextureBase() noexcept = default;
  TextureBase(TextureBase&& other) noexcept { *this = std::move(other); }
  TextureBase& operator=(TextureBase&& other) noexcept {
    state_ = std::move(other.state_);
    handle_ = std::exchange(other.handle_, 0);
    return *this;
  }
  ~TextureBase() = default;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  Device device() const noexcept;

  friend const SharedTexture& shared_state_of(const TextureBase& texture) noexcept { return texture.state_; }

 protected:
  std::uint64_t handle_ = 0;

 private:
  friend struct Access;

  SharedTexture state_;
};

}  // namespace detail

/// A way for kernels to read an array or a buffer, which it keeps alive. A launch takes it for a `TextureHandle`.
class Texture : public detail::TextureBase {
 public:
  /// To be stored in a struct or a buffer. It is valid while the texture lives, and for work enqueued by then.
  TextureHandle handle() const noexcept { return {handle_}; }
};

/// The same for reading and writing the bits of one level of an array.
class Surface : public detail::TextureBase {
 public:
  SurfaceHandle handle() const noexcept { return {handle_}; }
};

namespace detail {

template <class Handle, class Object>
struct HandleArgument {
  constexpr HandleArgument(const Handle& handle) noexcept : value(handle) {}
  HandleArgument(const Object& object) noexcept : texture(&shared_state_of(object)), value(object.handle()) {}

  static constexpr DeviceState* device = nullptr;
  static constexpr std::size_t view_bytes = 0;
  const SharedTexture* texture = nullptr;
  Handle value;
};

template <>
struct Argument<TextureHandle> : HandleArgument<TextureHandle, Texture> {
  using HandleArgument::HandleArgument;
};

template <>
struct Argument<SurfaceHandle> : HandleArgument<SurfaceHandle, Surface> {
  using HandleArgument::HandleArgument;
};

template <class T>
const SharedTexture* texture_of(const Argument<T>& argument) noexcept {
  if constexpr (is_handle<T>) {
    return argument.texture;
  } else {
    return nullptr;
  }
}

}  // namespace detail

template <detail::AnyRange Values>
TextureArray Device::upload_array(Values&& values, const TextureArrayOptions& options, Location where) const {
  TextureArray array = allocate_array(options, where);
  copy_texels_and_wait(detail::elements_of(values), array, true, detail::OnDevice<Values>, where);
  return array;
}

template <detail::OnDevice Memory>
Texture Device::create_texture(const Memory& memory, const TextureFormat& format, const TextureOptions& options,
                               Location where) const {
  return sample_buffer(detail::elements_of(memory), format, options, where);
}

}  // namespace gantry
