#pragma once

#include <exception>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>

#include <gantry/export.hpp>

namespace gantry {

/// Where a call was made. Calls take one as a defaulted last argument, so that an error can point at the caller.
using Location = std::source_location;

enum class ErrorCode {
  invalid_argument,    ///< The request is wrong on any device.
  invalid_state,       ///< The call is not allowed here: in a host callback, after fork or exit, in an ended context.
  unavailable,         ///< The backend, device or compiler cannot start.
  unsupported,         ///< This device lacks the feature.
  limit_exceeded,      ///< The request is larger than this device or kernel allows.
  out_of_memory,       ///< The device stays usable.
  not_found,           ///< No such file or kernel.
  compilation_failed,  ///< See `Error::log`, `file` and `line`.
  invalid_module,      ///< A binary module is damaged, or made for another device.
  signature_mismatch,  ///< The C++ signature differs from the kernel's.
  capture_failed,      ///< The call cannot be part of a graph, or the capture was invalidated.
  graph_mismatch,      ///< The executable graph cannot be updated to that; instantiate again.
  device_fault,        ///< A trap, a bad access or a lost device. Later calls on the device fail with this too.
  backend_failure,     ///< Anything else that the driver reports.
};

GANTRY_API std::string_view name(ErrorCode code) noexcept;

/// A result in the backend's own terms, such as `CUDA_ERROR_OUT_OF_MEMORY`. All empty when Gantry itself refused.
struct NativeError {
  int code = 0;
  std::string name{};
  std::string description{};
};

struct ErrorDetails {
  ErrorCode code = ErrorCode::backend_failure;
  std::string message{};
  NativeError native{};
  std::string log{};
  std::string file{};
  int line = 0;
};

/// The one exception type. `what()` has all that is known: the message, the native result, the caller and the log.
class GANTRY_API Error : public std::exception {
 public:
  explicit Error(ErrorDetails details, Location location = {});

  const char* what() const noexcept override;
  const ErrorDetails& details() const noexcept;

  ErrorCode code() const noexcept { return details().code; }
  const std::string& message() const noexcept { return details().message; }
  const NativeError& native() const noexcept { return details().native; }
  /// What the driver or compiler printed.
  const std::string& log() const noexcept { return details().log; }
  /// The kernel source position of the first compile error, a refusal, or a failure on Vulkan; else empty and 0.
  const std::string& file() const noexcept { return details().file; }
  int line() const noexcept { return details().line; }
  /// The call that failed. Its line is 0 where that is unknown.
  Location location() const noexcept { return location_; }

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
  Location location_;
};

enum class LogLevel { warning, error };

}  // namespace gantry
