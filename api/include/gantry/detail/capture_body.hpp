#pragma once

#include <concepts>
#include <memory>
#include <type_traits>

namespace gantry {

class StreamRef;

namespace detail {

/// Refers to any callable that takes a `StreamRef`, for the length of one call.
class CaptureBody {
 public:
  template <class Body>
    requires std::invocable<Body&, const StreamRef&>
  CaptureBody(Body&& body) noexcept  // NOLINT(bugprone-forwarding-reference-overload): the concept rules that out.
      : body_(reinterpret_cast<const void*>(std::addressof(body))),
        invoke_([](const void* erased, const StreamRef& stream) {
          (*reinterpret_cast<std::remove_reference_t<Body>*>(const_cast<void*>(erased)))(stream);
        }) {}

  void run(const StreamRef& stream) const { invoke_(body_, stream); }

 private:
  const void* body_;
  void (*invoke_)(const void*, const StreamRef&);
};

}  // namespace detail
}  // namespace gantry
