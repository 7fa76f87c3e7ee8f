#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "backends/contract/stream.hpp"
#include "vulkan/memory.hpp"
#include "vulkan/spirv.hpp"

namespace gantry::vulkan {

/// One launch's descriptor sets, by number. They are written again once nothing holds this.
struct BoundSets {
  std::vector<VkDescriptorSet> sets;
  bool has_uniforms = false;
};

/// The buffers that a kernel of GLSL or SPIR-V binds, which are its first parameters. A launch's sets keep this alive.
class Bindings : public std::enable_shared_from_this<Bindings> {
 public:
  /// Refuses more than the device allows.
  Bindings(const Allocator& allocator, std::vector<Interface::Buffer> buffers, std::string label);

  std::size_t parameter_count() const noexcept { return buffers_.size(); }
  std::span<const VkDescriptorSetLayout> layouts() const noexcept { return handles_; }

  std::shared_ptr<const BoundSets> bind(const backend::Launch& launch);

 private:
  VkDescriptorBufferInfo describe(const backend::Launch& launch, std::size_t index) const;
  const BoundSets* take();
  void add_pool();

  const Allocator& allocator_;
  const Context& context_;
  const std::vector<Interface::Buffer> buffers_;
  const std::string label_;
  std::deque<OwnedSetLayout> layouts_;
  std::vector<VkDescriptorSetLayout> handles_;

  std::mutex mutex_;
  std::deque<OwnedDescriptorPool> pools_;
  std::deque<BoundSets> all_;
  std::vector<const BoundSets*> spare_;
};

}  // namespace gantry::vulkan
