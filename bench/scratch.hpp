#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace bench {

/// A folder of this process's own, which goes as it exits.
inline const std::filesystem::path& scratch_folder() {
  static const struct Folder {
    Folder() {
      std::string pattern = std::filesystem::temp_directory_path() / "gantry-bench-XXXXXX";
      if (mkdtemp(pattern.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot make " + pattern);
      path = pattern;
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }

    std::filesystem::path path;
  } folder;
  return folder.path;
}

}  // namespace bench
