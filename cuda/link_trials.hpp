#pragma once

#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "backends/contract/cache.hpp"
#include "backends/contract/module.hpp"

namespace gantry::cuda {

/// The driver's linker crashes on damage that no check of a binary's tables can see, and not in every process alike. So
/// a binary's first link runs in another process. That takes far longer than a link, so its later ones run in this one.
class LinkTrials {
 public:
  explicit LinkTrials(const DeviceProperties& device) : uuid_(device.uuid), architecture_(device.architecture) {}

  /// As `run_linker`, in whichever process is called for.
  std::string link(std::span<const backend::Code> inputs, backend::Cache& cache, backend::Code& output);

 private:
  Digest key_of(const backend::Code& input) const;
  bool is_trusted(const Digest& key, backend::Cache& cache);
  void trust(const Digest& key, backend::Cache& cache);

  Uuid uuid_;
  std::string architecture_;
  std::mutex mutex_;
  /// Kept here too, since the cache may be off or read-only.
  std::vector<Digest> trusted_;
};

}  // namespace gantry::cuda
