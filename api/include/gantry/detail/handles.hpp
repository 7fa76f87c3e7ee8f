#pragma once

#include <cstdint>
#include <memory>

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

template <class State>
using Owner = std::unique_ptr<State, Release>;

}  // namespace gantry::detail
