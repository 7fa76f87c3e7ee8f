#pragma once

#include <string>

#include "backends/contract/module.hpp"
#include "base/hash.hpp"
#include "ptx/ptx.hpp"
#include "vulkan/context.hpp"

namespace gantry::vulkan {

/// Whether the device has what every translated kernel needs.
bool runs_ptx(const Context& context);

/// Translates the kernels of one PTX module for one device, through the disk cache.
class Translator {
 public:
  Translator(const Context& context, const backend::Code& code);

  const ptx::Module& module() const noexcept { return module_; }
  /// The SPIR-V is valid, and ready for a pipeline.
  ptx::Translation translate(const std::string& symbol, const ptx::Shape& shape) const;

 private:
  const Context& context_;
  ptx::Target target_;
  ptx::Module module_;
  /// Of all but the kernel and the shape.
  Digest key_;
};

}  // namespace gantry::vulkan
