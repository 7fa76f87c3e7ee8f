#pragma once

#include <bit>
#include <memory>

#include "backends/contract/sharing.hpp"
#include "backends/driver/calls.hpp"
#include "backends/driver/event.hpp"
#include "backends/driver/memory.hpp"
#include "base/arithmetic.hpp"

namespace gantry::driver {

template <class Vendor>
class OpenedMemory final : public backend::Memory {
 public:
  OpenedMemory(Home<Vendor> context, const backend::Ticket& ticket) : context_(context) {
    const Housekeeping<Vendor> scope(context_);
    check<Vendor>(Vendor::api.open_memory(&start_, std::bit_cast<typename Vendor::MemoryTicket>(ticket),
                                          Vendor::open_with_peer_access),
                  "opening memory, which the process that shared it must still have,");
    owned_.set(context_, [this] { return Vendor::api.close_memory(start_); });
  }

  backend::Address address() const noexcept override { return std::bit_cast<backend::Address>(start_); }
  std::byte* host_pointer() const noexcept override { return nullptr; }

 private:
  Home<Vendor> context_;
  typename Vendor::Pointer start_{};
  Owned<Vendor> owned_;
};

template <class Vendor>
class MemorySharing final : public backend::MemorySharing {
 public:
  static bool is_offered() noexcept { return has_all(api.share_memory, api.open_memory, api.close_memory); }

  explicit MemorySharing(Home<Vendor> context) : context_(context) {}

  Status allocate(std::size_t bytes, std::unique_ptr<backend::Memory>& memory,
                  backend::Ticket& ticket) noexcept override {
    return guarded([&] {
      // Drivers cut smaller ones from blocks of this size, and would share the whole block.
      auto made = std::make_unique<Memory<Vendor>>(context_, backend::Placement::device, round_up(bytes, 2 * mebibyte));
      const Housekeeping<Vendor> scope(context_);
      typename Vendor::MemoryTicket native{};
      check<Vendor>(api.share_memory(&native, std::bit_cast<typename Vendor::Pointer>(made->address())),
                    "sharing memory");
      ticket = std::bit_cast<backend::Ticket>(native);
      memory = std::move(made);
    });
  }

  Status open(const backend::Ticket& ticket, std::size_t /*bytes*/,
              std::unique_ptr<backend::Memory>& memory) noexcept override {
    return guarded([&] { memory = std::make_unique<OpenedMemory<Vendor>>(context_, ticket); });
  }

 private:
  static constexpr auto& api = Vendor::api;

  Home<Vendor> context_;
};

template <class Vendor>
class EventSharing final : public backend::EventSharing {
 public:
  static bool is_offered() noexcept { return has_all(api.share_event, api.open_event); }

  explicit EventSharing(Home<Vendor> context) : context_(context) {}

  Status create(std::unique_ptr<backend::Event>& event, backend::Ticket& ticket) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      typename Vendor::Event handle{};
      check<Vendor>(api.event_create(&handle, Vendor::event_without_timing | Vendor::event_between_processes),
                    "creating an event");
      auto made = std::make_unique<Event<Vendor>>(context_, handle, true);
      typename Vendor::EventTicket native{};
      check<Vendor>(api.share_event(&native, handle), "sharing an event");
      ticket = std::bit_cast<backend::Ticket>(native);
      event = std::move(made);
    });
  }

  Status open(const backend::Ticket& ticket, std::unique_ptr<backend::Event>& event) noexcept override {
    return guarded([&] {
      const Housekeeping<Vendor> scope(context_);
      typename Vendor::Event handle{};
      check<Vendor>(api.open_event(&handle, std::bit_cast<typename Vendor::EventTicket>(ticket)),
                    "opening an event, which the process that shared it must still have,");
      event = std::make_unique<Event<Vendor>>(context_, handle, true);
    });
  }

 private:
  static constexpr auto& api = Vendor::api;

  Home<Vendor> context_;
};

}  // namespace gantry::driver
