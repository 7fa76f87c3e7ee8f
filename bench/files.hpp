#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

namespace bench {

/// The benchmark's programs and kernels lie in one folder.
inline std::filesystem::path own_file(const std::string& name) {
  return std::filesystem::canonical("/proc/self/exe").replace_filename(name);
}

/// Packs have bundles, since they go to machines without compilers. An installation has only the sources.
inline std::filesystem::path module_file(const std::string& stem) {
  const std::filesystem::path bundle = own_file(stem + ".gantry");
  return std::filesystem::exists(bundle) ? bundle : own_file(stem + ".cu");
}

inline std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace bench
