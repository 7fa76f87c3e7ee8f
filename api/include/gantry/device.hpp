#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <gantry/capture.hpp>
#include <gantry/detail/arguments.hpp>
#include <gantry/detail/capture_body.hpp>
#include <gantry/detail/handles.hpp>
#include <gantry/detail/memory.hpp>
#include <gantry/error.hpp>
#include <gantry/export.hpp>
#include <gantry/extent.hpp>
#include <gantry/jit.hpp>
#include <gantry/memory.hpp>
#include <gantry/module_options.hpp>
#include <gantry/policies.hpp>
#include <gantry/properties.hpp>
#include <gantry/sharing.hpp>
#include <gantry/texture_options.hpp>

namespace gantry {

template <class T>
class Buffer;
template <class T>
class PinnedBuffer;
template <class T>
class PitchedBuffer;
class AddressRange;
class Event;
class Graph;
class Module;
class PhysicalMemory;
class Semaphore;
class Stream;
class StreamRef;
class Surface;
class Texture;
class TextureArray;
class TextureRegion;

struct StreamOptions {
  /// Clamped to `Device::priority_range`, so that one program suits every device.
  int priority = 0;
  /// It and the legacy default stream wait for each other. Needs `Feature::native_objects`.
  bool blocking = false;
};

struct SemaphoreOptions {
  std::uint64_t initial_value = 0;
  /// For `import_semaphore`. Needs `Feature::external_semaphores`.
  bool shareable = false;
};

struct CleanupOptions {
  /// It may wait for the device, as `cudaFree` does. So it runs only in `Device::reclaim`, or when memory runs out.
  bool blocking = false;
};

struct EventOptions {
  /// An event without timing is cheaper to record.
  bool timing = true;
  /// For other processes to open; see `Event::share`. It has no timing. Needs `Feature::event_sharing`.
  bool shareable = false;
};

/// A handle to a device. The device stays open until the process or its context ends, so its objects may outlive every
/// handle.
class GANTRY_API Device {
 public:
  Device() noexcept = default;
  explicit Device(detail::DeviceState* state) noexcept : state_(state) {}
  /// Devices come from `gantry::open`. A zero would otherwise make an empty handle.
  explicit Device(int) = delete;

  explicit operator bool() const noexcept { return state_ != nullptr; }
  friend bool operator==(const Device&, const Device&) noexcept = default;

  /// "cuda", "hip" or "vulkan".
  const std::string& backend() const;
  /// Among the backend's devices; on CUDA and HIP, their own ordinal.
  int index() const;
  /// What `open` takes to give this device: "cuda:0".
  const std::string& id() const;
  const DeviceProperties& properties() const;
  bool supports(Feature feature) const;
  /// For a source format, this starts the compiler to find out.
  bool supports(ModuleFormat format) const;
  PriorityRange priority_range() const;
  MemoryInfo memory_info(Location where = Location::current()) const;

  /// By default, the stream never waits for another by itself, nor for the default stream of CUDA or HIP.
  Stream create_stream(const StreamOptions& options = {}, Location where = Location::current()) const;
  Event create_event(const EventOptions& options = {}, Location where = Location::current()) const;
  /// Needs `Feature::semaphores`.
  Semaphore create_semaphore(const SemaphoreOptions& options = {}, Location where = Location::current()) const;

  /// Ready on every stream.
  template <class T>
  Buffer<T> allocate(std::size_t count, const AllocationOptions& options = {},
                     Location where = Location::current()) const;
  template <class T>
  PitchedBuffer<T> allocate_pitched(const Extent& extent, const AllocationOptions& options = {},
                                    Location where = Location::current()) const;
  /// The options name no other kind.
  template <class T>
  PinnedBuffer<T> allocate_pinned(std::size_t count, const AllocationOptions& options = {},
                                  Location where = Location::current()) const;
  /// Waits for the copy, so the result is ready on every stream.
  template <detail::HostRange Values>
  Buffer<detail::ValueOf<Values>> upload(Values&& values, const AllocationOptions& options = {},
                                         Location where = Location::current()) const;

  /// Pins and maps the range where it is: kernels work on it through the result, and copies with it are asynchronous.
  /// It must stay in place until the result, and any graph that uses it, is gone. Destroying the last of those waits
  /// for the device's streams, except in a host callback. Needs `Feature::host_registration`.
  template <detail::HostRange Values>
    requires detail::Writable<Values> && detail::Lasting<Values>
  [[nodiscard]] Buffer<detail::ValueOf<Values>> register_host(Values&& values,
                                                              Location where = Location::current()) const;

  /// What another process has shared, as elements that must fill it exactly. It is closed once this device has been
  /// waited for after the buffer is gone.
  template <class T>
  Buffer<T> open_shared(const MemoryHandle& handle, Location where = Location::current()) const;
  /// The same event as the other process has: each may record it, and wait for the latest record of either.
  Event open_shared(const EventHandle& handle, Location where = Location::current()) const;

  /// Whether `enable_peer_access` can succeed. False for a device of another backend.
  bool can_access(Device peer, Location where = Location::current()) const;
  /// Lets this device's kernels, copies and fills use the peer's buffers, whose memory is then reused only after this
  /// device's work too. That leaves out a driver pool's buffers, another process's, variables and address ranges.
  /// Enabling it again changes nothing.
  void enable_peer_access(Device peer, Location where = Location::current()) const;
  /// Waits for this device's streams first. No graph of this device may use the peer's memory later.
  void disable_peer_access(Device peer, Location where = Location::current()) const;

  /// The sizes of the next two are rounded up to a multiple of this. All three need `Feature::virtual_memory`.
  std::size_t mapping_granularity(Location where = Location::current()) const;
  AddressRange reserve_addresses(std::size_t bytes, Location where = Location::current()) const;
  PhysicalMemory allocate_physical(std::size_t bytes, Location where = Location::current()) const;

  /// The one that `cudaMallocAsync` and its kin use by default. Needs `Feature::driver_pools`, as does the next.
  DriverPool default_driver_pool(Location where = Location::current()) const;
  DriverPool create_driver_pool(const DriverPoolOptions& options = {}, Location where = Location::current()) const;

  /// As `StreamRef::copy`, after all work that the device's streams have been given. Returns when it is done.
  template <class From, class To>
    requires detail::CopiesTo<From, To>
  void copy(From&& from, To&& to, Location where = Location::current()) const {
    copy_and_wait(detail::range_of(from), detail::range_of(to), sizeof(detail::ValueOf<To>), true, where);
  }
  /// Likewise for `StreamRef::fill`.
  template <detail::Writable To>
    requires detail::OnDevice<To>
  void fill(To&& to, detail::FillValue<detail::ValueOf<To>> value, Location where = Location::current()) const {
    fill_and_wait(detail::range_of(to), detail::bytes_of<detail::ValueOf<To>>(value), where);
  }

  /// Likewise for the copies of texels.
  template <detail::AnyRange From>
  void copy(From&& from, const TextureRegion& to, Location where = Location::current()) const {
    copy_texels_and_wait(detail::elements_of(from), to, true, true, where);
  }
  template <detail::Writable To>
  void copy(const TextureRegion& from, To&& to, Location where = Location::current()) const {
    copy_texels_and_wait(detail::elements_of(to), from, false, true, where);
  }
  void copy(const TextureRegion& from, const TextureRegion& to, Location where = Location::current()) const;

  /// All false without `Feature::textures`, which the next six need.
  TextureSupport texture_support(const TextureFormat& format) const;
  const TextureLimits& texture_limits(Location where = Location::current()) const;
  /// Ready on every stream.
  TextureArray allocate_array(const TextureArrayOptions& options, Location where = Location::current()) const;
  /// That, and a copy to its first level, which is waited for. Device memory is read after all work that the device's
  /// streams have been given.
  template <detail::AnyRange Values>
  TextureArray upload_array(Values&& values, const TextureArrayOptions& options,
                            Location where = Location::current()) const;
  Texture create_texture(const TextureArray& array, const TextureOptions& options = {},
                         Location where = Location::current()) const;
  /// Reads the memory in place: a buffer or view with `tex1Dfetch`, which gives zero past its end, and a pitched one
  /// with `tex2D`. Its start and pitch must be aligned as `texture_limits` says.
  template <detail::OnDevice Memory>
  Texture create_texture(const Memory& memory, const TextureFormat& format, const TextureOptions& options = {},
                         Location where = Location::current()) const;
  Surface create_surface(const TextureArray& array, std::uint32_t level = 0,
                         Location where = Location::current()) const;

  /// Loads source or a binary from a file.
  Module load_module(std::string_view path, const ModuleOptions& options = detail::no_module_options(),
                     Location where = Location::current()) const;
  /// The same, for a `std::filesystem::path`.
  template <detail::FilePath Path, class Result = Module>
  Result load_module(const Path& path, const ModuleOptions& options = detail::no_module_options(),
                     Location where = Location::current()) const {
    return load_module(path.string(), options, where);
  }
  /// Loads source or a binary from memory, which may be freed afterwards.
  Module load_module(std::span<const std::byte> image, const ModuleOptions& options = detail::no_module_options(),
                     Location where = Location::current()) const;
  /// Loads source text: CUDA C++, PTX or GLSL; or HIP C++, if the options say so.
  Module compile(std::string_view source, const ModuleOptions& options = detail::no_module_options(),
                 Location where = Location::current()) const;

  /// Joins code whose parts use each other's functions and variables, and adds the toolkit's device runtime if a
  /// kernel launches kernels. Needs `Feature::linking`.
  LinkResult link(const std::vector<LinkInput>& inputs, const JitOptions& options = {},
                  Location where = Location::current()) const;

  /// As those of `StreamRef`, on a stream that lasts only for the call.
  Graph capture(detail::CaptureBody body, const CaptureOptions& options = {},
                Location where = Location::current()) const;
  std::optional<Graph> try_capture(detail::CaptureBody body, const CaptureOptions& options = {},
                                   Location where = Location::current()) const;
  /// One without nodes, for `Graph::capture`.
  Graph create_graph(Location where = Location::current()) const;

  /// Waits for all work on the device. While another thread is capturing, it waits for Gantry's streams only.
  void synchronize(std::optional<WaitMode> mode = {}, Location where = Location::current()) const;
  /// For every wait for this device that names no mode, those inside Gantry's calls included.
  void set_wait_mode(WaitMode mode) const;
  WaitMode wait_mode() const;

  PoolStatistics pool_statistics(MemoryKind kind = MemoryKind::device, Location where = Location::current()) const;
  void reset_pool_peaks(MemoryKind kind = MemoryKind::device, Location where = Location::current()) const;
  PoolOptions pool_options(MemoryKind kind = MemoryKind::device, Location where = Location::current()) const;
  /// Trims the pool to the new limit, as far as `trim` can. Buffers that are in use stay.
  void set_pool_options(const PoolOptions& options, MemoryKind kind = MemoryKind::device,
                        Location where = Location::current()) const;
  /// Gives cached memory back to the driver, which may wait for the device. Pending releases stay; synchronize first
  /// to include them. Frees nothing during a capture.
  void trim(Location where = Location::current()) const;
  /// The same for one pool, and only until it reserves no more than `reserved_bytes`.
  void trim(MemoryKind kind, std::size_t reserved_bytes = 0, Location where = Location::current()) const;

  /// Runs `cleanup` once the device's streams have passed the work that they have now: inside some later call that
  /// waits, creates or allocates, on that thread, with this context current. It may call the driver, and destroy
  /// Gantry's objects but not use them. An exception from it is logged. It is skipped if the context is destroyed or
  /// reset, or the process exits, before that. This call neither waits nor fails, so a destructor or a callback may
  /// make it.
  template <std::invocable Cleanup>
  void defer(Cleanup cleanup, const CleanupOptions& options = {}) const {
    defer_untyped(
        std::make_shared<Cleanup>(std::move(cleanup)), [](void* kept) { (*static_cast<Cleanup*>(kept))(); }, options);
  }
  /// Waits for the device's streams, runs every deferred clean-up, and trims. During another thread's capture, those
  /// that are `blocking` stay.
  void reclaim(Location where = Location::current()) const;

 private:
  friend struct detail::Access;
  template <detail::AnyRange T>
  friend detail::Range detail::range_of(T& range) noexcept;

  detail::Allocation allocate_untyped(const AllocationOptions& options, std::size_t count, std::size_t size,
                                      Location where) const;
  detail::Allocation allocate_pinned_untyped(AllocationOptions options, std::size_t count, std::size_t size,
                                             Location where) const;
  detail::Allocation register_untyped(const detail::Range& range, std::size_t size, Location where) const;
  detail::Allocation open_untyped(const MemoryHandle& handle, std::size_t size, std::size_t& count,
                                  Location where) const;
  void copy_and_wait(const detail::Range& from, const detail::Range& to, std::size_t size, bool after_streams,
                     Location where) const;
  void copy_texels_and_wait(const detail::Elements& elements, const TextureRegion& region, bool to_array,
                            bool after_streams, Location where) const;
  Texture sample_buffer(const detail::Elements& elements, const TextureFormat& format, const TextureOptions& options,
                        Location where) const;
  void fill_and_wait(const detail::Range& to, std::span<const std::byte> value, Location where) const;
  void defer_untyped(std::shared_ptr<void> cleanup, void (*invoke)(void*), const CleanupOptions& options) const;

  detail::DeviceState* state_ = nullptr;
};

}  // namespace gantry
