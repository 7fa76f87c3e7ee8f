#include <gantry/error.hpp>

#include <array>
#include <utility>

#include "base/text.hpp"

namespace gantry {

std::string_view name(ErrorCode code) noexcept {
  constexpr auto names = std::to_array<std::string_view>(
      {"invalid_argument", "invalid_state", "unavailable", "unsupported", "limit_exceeded", "out_of_memory",
       "not_found", "compilation_failed", "invalid_module", "signature_mismatch", "capture_failed", "graph_mismatch",
       "device_fault", "backend_failure"});
  static_assert(names.size() == static_cast<std::size_t>(ErrorCode::backend_failure) + 1);
  const auto index = static_cast<std::size_t>(code);
  return index < names.size() ? names[index] : "unknown";
}

struct Error::Contents {
  ErrorDetails details;
  std::string what;
};

Error::Error(ErrorDetails details, Location location) : location_(location) {
  std::string what = text::summary(details);
  if (location.line() != 0) what += text::join(" [called at ", location.file_name(), ':', location.line(), ']');
  if (!details.log.empty()) what += text::join('\n', text::trim(details.log));
  contents_ = std::make_shared<const Contents>(Contents{std::move(details), std::move(what)});
}

const char* Error::what() const noexcept { return contents_->what.c_str(); }

const ErrorDetails& Error::details() const noexcept { return contents_->details; }

}  // namespace gantry
