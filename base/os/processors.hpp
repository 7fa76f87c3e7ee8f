#pragma once

#include <optional>
#include <string>

namespace gantry::os {

/// How many processors this thread may keep busy: the least of its affinity and its control groups' quotas.
unsigned processor_count() noexcept;

/// The whole processors in those quotas, and at least one. `root` stands for "/".
std::optional<unsigned> processor_quota(const std::string& root = {});

}  // namespace gantry::os
