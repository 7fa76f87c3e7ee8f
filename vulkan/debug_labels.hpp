#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "vulkan/context.hpp"

namespace gantry::vulkan {

/// Keeps nested labels open over a stream's commands. Each command buffer opens and closes its own, since those of
/// other streams may come between on the queue.
class DebugLabels {
 public:
  /// A program's own instance may lack the extension.
  explicit DebugLabels(const Context& context)
      : open_(reinterpret_cast<PFN_vkCmdBeginDebugUtilsLabelEXT>(
            vkGetInstanceProcAddr(context.adapter.instance, "vkCmdBeginDebugUtilsLabelEXT"))),
        close_(reinterpret_cast<PFN_vkCmdEndDebugUtilsLabelEXT>(
            vkGetInstanceProcAddr(context.adapter.instance, "vkCmdEndDebugUtilsLabelEXT"))) {}

  bool is_offered() const noexcept { return open_ != nullptr && close_ != nullptr; }

  void begin(VkCommandBuffer buffer) noexcept {
    buffer_ = buffer;
    open_from(0);
  }

  void end() noexcept {
    close_to(0);
    buffer_ = VK_NULL_HANDLE;
  }

  void set(std::vector<std::string> labels) noexcept {
    const auto kept = static_cast<std::size_t>(std::ranges::mismatch(labels_, labels).in1 - labels_.begin());
    if (buffer_ != VK_NULL_HANDLE) close_to(kept);
    labels_ = std::move(labels);
    if (buffer_ != VK_NULL_HANDLE) open_from(kept);
  }

 private:
  void open_from(std::size_t depth) noexcept {
    for (; depth < labels_.size(); ++depth) {
      auto label = make<VkDebugUtilsLabelEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT);
      label.pLabelName = labels_[depth].c_str();
      open_(buffer_, &label);
    }
  }

  void close_to(std::size_t depth) noexcept {
    for (; depth < labels_.size(); ++depth) close_(buffer_);
  }

  PFN_vkCmdBeginDebugUtilsLabelEXT open_;
  PFN_vkCmdEndDebugUtilsLabelEXT close_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
  std::vector<std::string> labels_;
};

}  // namespace gantry::vulkan
