#include "base/os/processors.hpp"

#include <sched.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <sstream>
#include <thread>

#include "base/os/system.hpp"
#include "base/text.hpp"

namespace gantry::os {
namespace {

std::string contents_of(const std::string& path) {
  std::string ignored;
  return read_file(path, ignored).value_or("");
}

/// Of one group. Without a limit, version 2 says "max" and version 1 says -1.
std::optional<unsigned> quota_in(const std::string& folder, bool is_unified) {
  std::istringstream numbers(is_unified ? contents_of(folder + "/cpu.max")
                                        : contents_of(folder + "/cpu.cfs_quota_us") +
                                              contents_of(folder + "/cpu.cfs_period_us"));
  std::int64_t time = 0;
  std::int64_t period = 0;
  if (!(numbers >> time >> period) || time <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>(std::clamp<std::int64_t>(time / period, 1, UINT_MAX));
}

}  // namespace

std::optional<unsigned> processor_quota(const std::string& root) {
  std::optional<unsigned> least;
  const std::string groups = contents_of(root + "/proc/self/cgroup");
  // Each is "number:controllers:path".
  for (std::string_view line : text::lines(groups)) {
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    if (!controllers.empty() && std::ranges::count(text::split(controllers, ','), "cpu") == 0) continue;
    // A container has its own group where the root would be, so that is read too.
    for (std::string_view path = line.substr(line.find(':') + 1);; path = path.substr(0, path.rfind('/'))) {
      const auto quota = quota_in(text::join(root, "/sys/fs/cgroup/", controllers, path), controllers.empty());
      if (quota) least = std::min(*quota, least.value_or(UINT_MAX));
      if (path.find('/') == std::string_view::npos) break;
    }
  }
  return least;
}

unsigned processor_count() noexcept {
  static const unsigned quota = processor_quota().value_or(UINT_MAX);
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::clamp(is_known ? static_cast<unsigned>(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency(), 1U,
                    quota);
}

}  // namespace gantry::os
