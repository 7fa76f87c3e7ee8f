#include "api/src/handle.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "api/src/backend.hpp"
#include "base/hash.hpp"
#include "base/os/system.hpp"

namespace gantry::detail {
namespace {

struct Contents {
  /// Of the rest, since a driver may crash on a damaged ticket.
  Digest checksum;
  std::uint64_t version;
  std::uint64_t process;
  std::array<char, 32> backend;
  Uuid gpu;
  Shared shared;
  std::array<std::byte, 96> unused;
};

Digest checksum_of(const Contents& contents) noexcept {
  return digest_of(std::string_view(reinterpret_cast<const char*>(&contents), sizeof contents).substr(sizeof(Digest)));
}

Contents contents_for(const DeviceState& device, const Shared& shared) {
  // Processes in two containers may have one number.
  static const std::uint64_t process = os::random_number();
  Contents contents{{}, backend::contract_version, process, {}, device.properties.uuid, shared, {}};
  device.backend.name().copy(contents.backend.data(), contents.backend.size() - 1);
  contents.checksum = checksum_of(contents);
  return contents;
}

}  // namespace

HandleBytes write_handle(const DeviceState& device, const Shared& shared) {
  return std::bit_cast<HandleBytes>(contents_for(device, shared));
}

Shared read_handle(const DeviceState& device, const HandleBytes& handle, Shared::Kind kind) {
  const auto given = std::bit_cast<Contents>(handle);
  const Contents own = contents_for(device, {});
  const auto refuse = [](const auto&... reason) { fail(ErrorCode::invalid_argument, "the handle ", reason...); };
  if (given.checksum != checksum_of(given)) refuse("is empty or damaged; send all ", sizeof handle, " of its bytes");
  if (given.version != own.version) refuse("is from another version of Gantry");
  if (given.shared.kind != kind)
    refuse("is of ", kind == Shared::Kind::event ? "memory, not an event" : "an event, not memory");
  if (given.backend != own.backend || given.gpu != own.gpu) {
    refuse("is for the GPU ", to_string(given.gpu), " under ",
           std::string_view(given.backend.data(), strnlen(given.backend.data(), given.backend.size())), ", but ",
           device.label, " is ", to_string(own.gpu));
  }
  if (given.process == own.process) refuse("is from this process, which has the object itself");
  return given.shared;
}

}  // namespace gantry::detail
