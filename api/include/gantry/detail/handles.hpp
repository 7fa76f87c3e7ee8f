#pragma once

#include <cstdint>

#include <gantry/capture.hpp>
#include <gantry/export.hpp>
#include <gantry/extent.hpp>

// Nothing in `gantry::detail` is part of the API: it is what the templates of the public headers need.
namespace gantry::detail {

struct Access;
struct AddressRangeState;
struct Block;
struct DeviceState;
struct DriverPoolState;
struct EventState;
struct ExecutableState;
struct GraphState;
struct KernelState;
struct ModuleState;
struct PhysicalMemoryState;
struct SemaphoreState;
class StreamState;
struct TextureArrayState;
struct TextureState;

struct NodeName {
  std::uint64_t graph = 0;
  std::uintptr_t node = 0;
  NodeKind kind = NodeKind::other;

  friend bool operator==(const NodeName&, const NodeName&) noexcept = default;
};

struct Texels {
  TextureArrayState* array = nullptr;
  std::uint32_t level = 0;
  Position first{};
  Extent extent{};
};

/// Hands an object back, to be destroyed once no stream can use it.
struct GANTRY_API Release {
  void operator()(Block* block) const noexcept;
  void operator()(DeviceState* context) const noexcept;
  void operator()(DriverPoolState* pool) const noexcept;
  void operator()(EventState* event) const noexcept;
  void operator()(PhysicalMemoryState* memory) const noexcept;
  void operator()(SemaphoreState* semaphore) const noexcept;
  void operator()(StreamState* stream) const noexcept;
};

/// As `std::unique_ptr<State, Release>`, whose instantiations would make up a tenth of a small file's compile time.
template <class State>
class Owner {
 public:
  Owner() noexcept = default;
  explicit Owner(State* state) noexcept : state_(state) {}
  Owner(Owner&& other) noexcept : state_(other.release()) {}
  Owner& operator=(Owner&& other) noexcept {
    reset(other.release());
    return *this;
  }
  /// It keeps the pointer, so that a leak checker still finds what a static object could not release after exit began.
  ~Owner() {
    if (state_ != nullptr) Release()(state_);
  }

  explicit operator bool() const noexcept { return state_ != nullptr; }
  bool operator==(decltype(nullptr)) const noexcept { return state_ == nullptr; }
  State* get() const noexcept { return state_; }
  State* operator->() const noexcept { return state_; }
  State& operator*() const noexcept { return *state_; }

  State* release() noexcept {
    State* const held = state_;
    state_ = nullptr;
    return held;
  }

  void reset(State* state = nullptr) noexcept {
    State* const held = state_;
    state_ = state;
    if (held != nullptr) Release()(held);
  }

 private:
  State* state_ = nullptr;
};

}  // namespace gantry::detail
