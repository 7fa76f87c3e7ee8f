#include "bench/subject.hpp"

/// This build has no Vulkan backend, so nothing asks for this baseline.
std::unique_ptr<bench::BasicSubject> bench::through_raw_vulkan(int /*ordinal*/) { return nullptr; }
