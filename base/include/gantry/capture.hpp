#pragma once

#include <cstdint>

// The plain types of captures and graphs.
namespace gantry {

/// Which threads CUDA and HIP keep from calls that a graph cannot hold, such as a library's `cudaMalloc`. Such a call
/// fails, and invalidates the capture. Gantry's own calls are the same in every mode.
enum class CaptureMode {
  per_thread,  ///< The thread that began the capture: `cudaStreamCaptureModeThreadLocal`.
  relaxed,     ///< None.
  global,      ///< All.
};

struct CaptureOptions {
  CaptureMode mode = CaptureMode::per_thread;
};

enum class CaptureStatus {
  none,
  active,
  invalidated,  ///< Other code made a call that the driver cannot capture. All work is refused until the capture ends.
};

struct CaptureInfo {
  CaptureStatus status = CaptureStatus::none;
  /// Of an active capture: the same on all its streams, and no other's on the device. On CUDA and HIP, the driver's.
  std::uint64_t id = 0;

  friend bool operator==(const CaptureInfo&, const CaptureInfo&) noexcept = default;
};

/// Only a library's work on the native stream makes nodes of the last kind.
enum class NodeKind { launch, copy, fill, callback, other };

struct InstantiateOptions {
  /// A hint: each kernel has the priority of the stream that it was captured on, not of that which launches the graph.
  bool node_priorities = false;
  /// Each launch first frees what a library's captured `cudaMallocAsync` left allocated in the launch before.
  bool free_on_launch = false;
  /// A hint: single nodes will be updated. Without it, the first such update on Vulkan costs as much as instantiating.
  bool expects_updates = false;
};

}  // namespace gantry
