// CUDA's contexts: primary, separate and current.

#include "cuda/vendor.hpp"

namespace gantry::cuda {

// The primary context, which the CUDA runtime and its libraries use too.
Vendor::Context Vendor::open(int device) {
  Context context = nullptr;
  check(api.primary_context_retain(&context, device), "starting the device's primary context");
  return context;
}

Vendor::Context Vendor::create(int device, unsigned flags) {
  Context context = nullptr;
  check(api.context_create(&context, flags, device), "creating a context");
  pop(0);
  return context;
}

void Vendor::close(int device, Context context, driver::Tenure tenure) noexcept {
  const driver::Relaxed<Vendor> relaxed;
  if (tenure == driver::Tenure::primary) api.primary_context_release(device);
  if (tenure != driver::Tenure::owned) return;
  // The driver pops a current one, which would unbalance the scope that pushed it.
  Context current = nullptr;
  api.context_current(&current);
  if (current == context) {
    pop(0);
    Context below = nullptr;
    api.context_current(&below);
    if (below != nullptr && below != context) api.context_push(below);
  }
  api.context_destroy(context);
}

void Vendor::check_adoptable(int device, Context context) {
  if (is_primary(device, context))
    backend::fail(ErrorCode::invalid_argument, "a primary context cannot be adopted; borrow it, or open its device");
  const Scope scope(context);
  CUgreenCtx green = nullptr;
  if (api.stream_green_context != nullptr) check(api.stream_green_context(nullptr, &green), "reading a context's kind");
  if (green != nullptr) backend::fail(ErrorCode::invalid_argument, "a green context cannot be adopted; borrow it");
}

int Vendor::device_of(Context context) {
  const Scope scope(context);
  Context current = nullptr;
  api.context_current(&current);
  if (current != context) backend::fail(ErrorCode::invalid_argument, "the context cannot be made current");
  CUdevice device = 0;
  check(api.context_device(&device), "reading a context's device");
  return device;
}

bool Vendor::is_primary(int device, Context context) noexcept {
  unsigned flags = 0;
  bool active = false;
  Context primary = nullptr;
  // Asking for one that is not active would start it.
  if (read_primary(device, flags, active) != success || !active) return false;
  if (api.primary_context_retain(&primary, device) == success) api.primary_context_release(device);
  return primary == context;
}

std::uint64_t Vendor::generation_of(Context context) noexcept {
  unsigned long long id = 0;
  return api.context_id(context, &id) == success ? id : 0;
}

Vendor::Result Vendor::read_primary(int device, unsigned& flags, bool& active) noexcept {
  int is_active = 0;
  const Result result = api.primary_context_state(device, &flags, &is_active);
  active = is_active != 0;
  return result;
}

Vendor::Result Vendor::write_primary(int device, unsigned flags) noexcept {
  return api.primary_context_flags(device, flags);
}

Vendor::Result Vendor::reset_primary(int device) noexcept { return api.primary_context_reset(device); }

std::optional<Vendor::Context> Vendor::current() {
  Context context = nullptr;
  check(api.context_current(&context), "asking for the current context");
  // One that has been destroyed or reset stays current.
  return context != nullptr && generation_of(context) != 0 ? std::optional(context) : std::nullopt;
}

Vendor::Result Vendor::push(Context context, std::uint64_t& /*previous*/) noexcept { return api.context_push(context); }

void Vendor::pop(std::uint64_t /*previous*/) noexcept {
  Context popped = nullptr;
  api.context_pop(&popped);
}

}  // namespace gantry::cuda
