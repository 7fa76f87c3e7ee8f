#include "bench/subject.hpp"

/// This build has no Vulkan backend, so nothing asks for this baseline.
std::unique_ptr<bench::Replayer> bench::through_raw_vulkan(const gantry::Uuid& /*gpu*/) { return nullptr; }
