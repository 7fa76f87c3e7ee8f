#pragma once

#include <cstddef>
#include <memory>

#include "backends/contract/module.hpp"
#include "backends/contract/status.hpp"

// Every size and offset here is a multiple of the granularity, and no size is 0.
namespace gantry::backend {

/// Outlives its mappings.
class Pages : public Object {};

/// The core serialises its calls. Destroying it removes the mappings that are left.
class Reservation : public Object {
 public:
  virtual Address address() const noexcept = 0;
  /// All of the pages, where there are none yet.
  virtual Status map(std::size_t offset, std::size_t bytes, Pages& pages, bool read_only) noexcept = 0;
  /// One whole mapping, which no stream uses.
  virtual Status unmap(std::size_t offset, std::size_t bytes) noexcept = 0;
};

/// Optional: `Feature::virtual_memory`.
class VirtualMemory : public Object {
 public:
  virtual std::size_t granularity() const noexcept = 0;
  virtual Status reserve(std::size_t bytes, std::unique_ptr<Reservation>& reservation) noexcept = 0;
  virtual Status allocate(std::size_t bytes, std::unique_ptr<Pages>& pages) noexcept = 0;
};

}  // namespace gantry::backend
