#pragma once

#include <gantry/policies.hpp>

namespace gantry {

struct ContextOptions {
  /// What `WaitMode::automatic` means in the context, for other code's waits too.
  WaitMode scheduling = WaitMode::automatic;
  /// The driver's other flags, such as `CU_CTX_SYNC_MEMOPS`. Vulkan has none.
  unsigned native_flags = 0;

  friend bool operator==(const ContextOptions&, const ContextOptions&) noexcept = default;
};

struct PrimaryContextState {
  /// Whether anything in the process has started it. HIP tells only of Gantry.
  bool active = false;
  ContextOptions options{};
};

/// HIP has the first three.
enum class Limit {
  stack_bytes,  ///< For each thread.
  printf_bytes,
  heap_bytes,        ///< For `malloc` in kernels.
  pending_launches,  ///< By kernels.
  l2_fetch_bytes,
  persisting_l2_bytes,
};

}  // namespace gantry
