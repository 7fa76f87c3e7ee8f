#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backends/contract/stream.hpp"
#include "vulkan/context.hpp"
#include "vulkan/recorder.hpp"
#include "vulkan/spirv.hpp"

namespace gantry::vulkan {

class Module final : public backend::Module {
 public:
  Module(const Context& context, const backend::Code& code, bool loops_are_safe);

  Status list_kernels(std::vector<std::string>& symbols) noexcept override;
  Status find_kernel(const std::string& symbol, std::unique_ptr<backend::Kernel>& kernel) noexcept override;

 private:
  friend class Kernel;

  const Context& context_;
  std::string name_;
  Words words_;
  bool loops_are_safe_;
};

/// Vulkan fixes the block's shape and its shared memory in the pipeline, so a kernel makes one for each that it meets.
class Kernel final : public backend::Kernel {
 public:
  Kernel(const Module& module, std::string entry);

  const backend::KernelInfo& info() const noexcept override { return info_; }
  /// Finds the pipeline, and packs the arguments.
  void prepare(const backend::Launch& launch, Dispatch& dispatch) const;

 private:
  struct Shape {
    std::array<std::uint32_t, 3> block;
    std::uint32_t shared_bytes;
    bool in_parts;

    friend auto operator<=>(const Shape&, const Shape&) = default;
  };

  using Variants = std::map<Shape, OwnedPipeline>;

  void refuse_if_unfit() const;
  std::uint32_t dynamic_shared_for(std::size_t asked) const;
  Constants constants_for(const Shape& shape) const;
  const Variants::value_type& find_variant(const Shape& shape) const;
  VkPipeline create_pipeline(const Shape& shape) const;

  const Module& module_;
  const Context& context_;
  const std::string entry_;
  const Interface interface_;
  backend::KernelInfo info_;
  OwnedLayout layout_;

  mutable std::mutex mutex_;
  mutable Variants variants_;
  mutable std::atomic<const Variants::value_type*> latest_{nullptr};
};

}  // namespace gantry::vulkan
