#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "api/src/retained.hpp"
#include "backends/contract/stream.hpp"

namespace gantry::detail {

/// What drivers fix when they instantiate a node. Not all of them refuse an update that changes it.
struct Manner {
  bool cooperative = false;
  bool dependent = false;
  Dim3 cluster{};
  /// A copy that is not of one run of bytes.
  bool pitched = false;

  friend bool operator==(const Manner&, const Manner&) noexcept = default;
};

/// What Gantry knows of a node that it enqueued itself.
struct NodeRecord {
  backend::Node node = 0;
  Retained retained;
  Manner manner;
  /// Of a launch, whose kernel is retained.
  const KernelState* kernel = nullptr;
  Dim3 grid;
  Dim3 block;
  /// Of a copy or a fill.
  std::size_t bytes = 0;
  std::optional<backend::Copy> run;
};

/// In the order of their capture.
using NodeRecords = std::vector<std::shared_ptr<const NodeRecord>>;

}  // namespace gantry::detail
