#pragma once

#include <filesystem>
#include <vector>

#include <gantry/gantry.hpp>

#include "bench/measure.hpp"

namespace bench {

/// Gives the process an empty compile cache for as long as it lasts, so that the user's is not filled with kernels that
/// were made to miss. Make it before any call to Gantry.
class OwnCache {
 public:
  OwnCache();
  OwnCache(const OwnCache&) = delete;
  OwnCache& operator=(const OwnCache&) = delete;
  ~OwnCache();

 private:
  std::filesystem::path folder_;
};

/// Times the way from a source file to a kernel, with and without an entry in the cache. Empty if the device cannot
/// compile CUDA C++.
std::vector<Result> measure_loading(gantry::Device device);

}  // namespace bench
