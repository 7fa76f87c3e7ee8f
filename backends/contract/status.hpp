#pragma once

#include <exception>
#include <memory>
#include <utility>

#include <gantry/error.hpp>

#include "base/text.hpp"

namespace gantry::backend {

/// What every operation of the contract returns. No exception crosses between a plugin and the core.
class [[nodiscard]] Status {
 public:
  Status() noexcept = default;
  explicit Status(ErrorDetails failure) : failure_(std::make_unique<ErrorDetails>(std::move(failure))) {}

  bool ok() const noexcept { return failure_ == nullptr; }
  ErrorDetails& failure() const noexcept { return *failure_; }

 private:
  std::unique_ptr<ErrorDetails> failure_;
};

/// Thrown inside a plugin, and turned into a `Status` at its edge by `guarded`.
struct Failure : std::exception {
  explicit Failure(ErrorDetails what_failed) : details(std::move(what_failed)) {}
  const char* what() const noexcept override { return details.message.c_str(); }

  ErrorDetails details;
};

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... message) {
  throw Failure({code, text::join(message...)});
}

template <class Body>
Status guarded(const Body& body) noexcept {
  try {
    body();
    return {};
  } catch (const Failure& failure) {
    return Status(failure.details);
  } catch (const Error& error) {
    return Status(error.details());
  } catch (const std::exception& other) {
    return Status({ErrorCode::backend_failure, other.what()});
  }
}

}  // namespace gantry::backend
