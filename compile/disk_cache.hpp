#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "backends/contract/cache.hpp"
#include "backends/contract/plugin.hpp"

namespace gantry::compile {

/// One file for each entry, in a folder of the user's own. It takes no lock, so a stopped process holds up no other:
/// an entry appears by a rename, and has a checksum.
class DiskCache final : public backend::Cache {
 public:
  struct Settings {
    /// Empty for no cache.
    std::string folder;
    std::uint64_t most_bytes;
  };

  /// From `GANTRY_CACHE_DIR` and `GANTRY_CACHE_MEBIBYTES`.
  static Settings settings_from_environment(backend::LogFunction log);

  DiskCache(const Settings& settings, backend::LogFunction log);

  std::optional<std::string> get(const Digest& key) noexcept override;
  void put(const Digest& key, std::string_view bytes) noexcept override;

 private:
  int open_folder();

  const std::string folder_;
  const std::uint64_t most_blocks_;
  const backend::LogFunction log_;
  std::atomic<bool> warned_{false};
};

}  // namespace gantry::compile
