// A backend with devices of several kinds, none of which starts.

#include <array>

#include "backends/contract/plugin.hpp"

namespace {

using namespace gantry;
using backend::Status;

struct Driver : backend::Driver {
  std::string version() const noexcept override { return "1"; }
  std::span<const DeviceProperties> devices() const noexcept override { return listed; }
  Status open(std::size_t, std::unique_ptr<backend::Device>&) noexcept override {
    return Status({ErrorCode::unavailable, "broken"});
  }

  std::array<DeviceProperties, 4> listed{{{.kind = DeviceKind::software},
                                          {.kind = DeviceKind::integrated},
                                          {.kind = DeviceKind::discrete},
                                          {.kind = DeviceKind::discrete}}};
};

constexpr backend::Plugin plugin{
    backend::contract_version,
    [](backend::LogFunction, backend::Cache&, std::unique_ptr<backend::Driver>& driver) noexcept {
      return backend::guarded([&] { driver = std::make_unique<Driver>(); });
    },
    [](backend::Cache&, std::unique_ptr<backend::Compiler>&) noexcept {
      return Status({ErrorCode::unavailable, "broken"});
    },
};

}  // namespace

const backend::Plugin* gantry_backend_plugin() noexcept { return &plugin; }
