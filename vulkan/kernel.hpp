#pragma once

#include <array>
#include <atomic>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/contract/stream.hpp"
#include "vulkan/context.hpp"
#include "vulkan/encoder.hpp"
#include "vulkan/spirv.hpp"
#include "vulkan/texture_table.hpp"

namespace gantry::vulkan {

/// Room on the caller's stack for parameters that do not go in push constants.
using Spill = std::array<std::byte, most_parameter_bytes>;

/// Vulkan fixes the block's shape and its shared memory in the pipeline, so a kernel makes one for each that it meets.
class Kernel : public backend::Kernel {
 public:
  const backend::KernelInfo& info() const noexcept final { return info_; }
  Status describe(KernelAttributes& attributes) noexcept final;
  Status active_blocks(std::uint32_t /*threads*/, std::size_t /*shared_bytes*/,
                       std::uint32_t& /*blocks*/) noexcept final {
    return Status({ErrorCode::unsupported, "Vulkan has no query for occupancy"});
  }
  Status prefer_cache(CachePreference /*preference*/) noexcept final { return {}; }

  /// Finds the pipeline, and packs the arguments.
  void prepare(const backend::Launch& launch, Dispatch& dispatch, Spill& spill) const;

 protected:
  struct Shape {
    std::array<std::uint32_t, 3> block;
    std::uint32_t shared_bytes;
    bool in_parts;

    friend auto operator<=>(const Shape&, const Shape&) = default;
  };

  /// The code for one shape, and what its push constants hold.
  struct Program {
    Words spirv;
    Constants constants{};
    /// It needs full subgroups of 32.
    bool on_subgroups = false;
    /// Without the `GridPart`.
    std::uint32_t push_bytes = 0;
    /// If nonzero, the parameters take this much memory, and the push constants start with its address.
    std::uint32_t spilled_bytes = 0;
    /// What the push constants end with at every launch.
    std::vector<std::byte> push_ending{};
    /// Null if it uses none.
    const TextureTable* textures = nullptr;
  };

  Kernel(const Context& context, std::string entry, const std::string& module);

  virtual Program specialize(const Shape& shape) const = 0;

  void refuse_loops_if_unsafe() const;
  /// Each throws if the amount is past what is allowed.
  void check_shared(std::size_t bytes, std::string_view note = {}) const;
  void check_parameters(std::size_t bytes, std::size_t allowed) const;

  const Context& context_;
  const std::string entry_;
  /// "kernel 'blur' in 'filters.cu'"
  const std::string label_;
  backend::KernelInfo info_;
  std::optional<std::size_t> local_bytes_;
  std::optional<std::size_t> constant_bytes_;
  /// Null if it binds no buffers. Their parameters come before those of the slots.
  std::shared_ptr<Bindings> bindings_;
  std::vector<Interface::Slot> slots_;
  /// The least dynamic shared memory that it takes; nothing if it takes none.
  std::optional<std::uint32_t> least_dynamic_shared_;
  /// Up to this much, dynamic shared memory may be rounded up.
  std::size_t roundable_shared_ = 0;

 private:
  struct Variant {
    Variant(const Kernel& kernel, const Program& program, VkPipelineCreateFlags flags = 0);

    OwnedLayout layout;
    VkDescriptorSet textures;
    OwnedPipeline pipeline;
    std::uint32_t push_bytes;
    std::uint32_t spilled_bytes;
    std::vector<std::byte> push_ending;
  };

  using Variants = std::map<Shape, Variant>;

  std::uint32_t dynamic_shared_for(std::size_t asked) const;
  const Variants::value_type& find_variant(const Shape& shape) const;
  VkPipeline create_pipeline(const Program& program, VkPipelineLayout layout, VkPipelineCreateFlags flags) const;
  std::optional<std::uint32_t> count_registers() const;

  mutable std::mutex mutex_;
  mutable Variants variants_;
  /// Asked for once, since that compiles the kernel.
  std::once_flag counted_;
  std::optional<std::uint32_t> registers_;
  mutable std::atomic<const Variants::value_type*> latest_{nullptr};
};

}  // namespace gantry::vulkan
