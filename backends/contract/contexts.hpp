#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include <gantry/context_options.hpp>

#include "backends/contract/module.hpp"
#include "backends/contract/status.hpp"

// An index is that of one of the driver's devices.
namespace gantry::backend {

class Device;

/// Optional, of a driver: `Feature::separate_contexts`.
class SeparateContexts : public Object {
 public:
  virtual Status create_context(std::size_t index, const ContextOptions& options,
                                std::unique_ptr<Device>& device) noexcept = 0;
  /// Borrowed until `Object::take_over`.
  virtual Status wrap_context(Handle handle, std::size_t& index, std::unique_ptr<Device>& device) noexcept = 0;
};

struct CurrentContext {
  /// As `Device::native_handle` gives it; 0 if there is none.
  Handle handle = 0;
  std::size_t index = 0;
  bool is_primary = false;
};

/// Optional, of a driver whose devices have `ContextControl`.
class PrimaryContexts : public Object {
 public:
  virtual Status read_state(std::size_t index, PrimaryContextState& state) noexcept = 0;
  virtual Status set_options(std::size_t index, const ContextOptions& options) noexcept = 0;
  /// The core has closed the device.
  virtual Status reset(std::size_t index) noexcept = 0;
  virtual Status find_current(CurrentContext& current) noexcept = 0;
};

/// Optional: `Feature::context_control`.
class ContextControl : public Object {
 public:
  virtual Status activate() noexcept = 0;
  virtual Status push(std::uint64_t& previous) noexcept = 0;
  /// Also once the device is closed.
  virtual void pop(std::uint64_t previous) noexcept = 0;
  /// With the context current, and so that the body's calls leave any capture valid. It does not throw.
  virtual void run_within(const std::function<void()>& body) noexcept = 0;

  virtual Status read_options(ContextOptions& options) noexcept = 0;
  virtual Status read_limit(Limit which, std::size_t& value) noexcept = 0;
  virtual Status write_limit(Limit which, std::size_t value) noexcept = 0;
  virtual Status read_cache(CachePreference& preference) noexcept = 0;
  virtual Status write_cache(CachePreference preference) noexcept = 0;
};

}  // namespace gantry::backend
