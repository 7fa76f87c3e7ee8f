#include "bench/subject.hpp"
#include "bench/vulkan_chain.hpp"

namespace bench {
namespace {

/// A wait spins on the semaphore, and copies go to a queue that only transfers. Any launch or copy must be waited for
/// before the next.
class RawVulkan final : public BasicSubject {
 public:
  explicit RawVulkan(int ordinal) : device_(ordinal, true) {
    VulkanDevice::record(replay_, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                         [&] { chain_.write_steps(replay_, graph_nodes); });
    run_once(device_.computing(), steps_, [&] { chain_.write_clearing(steps_); });
    wait();
  }

  void launch(unsigned count) override {
    run_once(device_.computing(), steps_, [&] { chain_.write_steps(steps_, count); });
  }

  void replay(unsigned count) override {
    for (unsigned i = 0; i < count; ++i) VulkanDevice::submit(device_.computing(), replay_);
    busy_ = &device_.computing();
  }

  void wait() override { device_.spin(*busy_); }

  std::vector<std::uint32_t> take_state() override {
    run_once(device_.computing(), steps_, [&] {
      chain_.write_reading(steps_);
      chain_.write_clearing(steps_);
    });
    wait();
    return {chain_.read().begin(), chain_.read().end()};
  }

  void make_buffers(std::size_t words, std::size_t pinned_words) override {
    large_ = device_.create_buffer(words * sizeof(std::uint64_t), false);
    pinned_ = device_.create_buffer(pinned_words * sizeof(std::uint64_t), true);
    pinned_words_ = pinned_words;
  }

  std::span<std::uint64_t> pinned() override { return {static_cast<std::uint64_t*>(pinned_.mapped), pinned_words_}; }

  void copy_pinned(Way way, std::size_t words) override {
    const VkBufferCopy region{0, 0, words * sizeof(std::uint64_t)};
    const auto [from, to] = way == Way::up ? std::pair(pinned_, large_) : std::pair(large_, pinned_);
    run_once(device_.copying(), copy_, [&, source = from.handle, target = to.handle] {
      vkCmdCopyBuffer(copy_, source, target, 1, &region);
      VulkanChain::barrier(copy_, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT);
    });
  }

 private:
  template <class Write>
  void run_once(VulkanDevice::Queue& queue, VkCommandBuffer commands, const Write& write) {
    VulkanDevice::record(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, write);
    VulkanDevice::submit(queue, commands);
    busy_ = &queue;
  }

  VulkanDevice device_;
  VulkanChain chain_{device_};
  VkCommandBuffer steps_ = device_.create_commands(device_.computing());
  VkCommandBuffer replay_ = device_.create_commands(device_.computing());
  VkCommandBuffer copy_ = device_.create_commands(device_.copying());
  VulkanDevice::Buffer large_;
  VulkanDevice::Buffer pinned_;
  std::size_t pinned_words_ = 0;
  const VulkanDevice::Queue* busy_ = &device_.computing();
};

}  // namespace

std::unique_ptr<BasicSubject> through_raw_vulkan(int ordinal) { return std::make_unique<RawVulkan>(ordinal); }

}  // namespace bench
