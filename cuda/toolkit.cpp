#include "cuda/toolkit.hpp"

#include <algorithm>
#include <vector>

#include "backends/driver/locating.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "cuda/symbols.hpp"

namespace gantry::cuda {
namespace {

using backend::fail;

constexpr int newest_major = std::max(13, CUDA_VERSION / 1000);
constexpr const char* root_variable = "GANTRY_CUDA_ROOT";
constexpr const char* compiler_variable = "GANTRY_NVRTC";
constexpr const char* cupti_variable = "GANTRY_CUPTI";

std::string folder_of(const std::string& file) { return file.substr(0, file.rfind('/')); }

/// Of a folder of libraries with its slash. That may be a link into targets/, so ".." would miss.
std::string root_of(const std::string& folder) { return folder_of(folder_of(folder)); }

/// Empty if it is unset.
std::string path_in(const char* variable) {
  std::string path(text::trim(os::environment(variable)));
  if (!path.empty() && !path.starts_with('/'))
    fail(ErrorCode::unavailable, variable, " is '", path, "', which is not an absolute path");
  return path;
}

/// Where a toolkit's libraries may be, each with a slash. An empty one stands for the loader's path.
std::vector<std::string> library_folders() {
  std::vector<std::string> folders;
  const auto add_root = [&](const std::string& root) {
    if (root.starts_with('/')) folders.insert(folders.end(), {root + "/lib64/", root + "/lib/"});
  };
  add_root(path_in(root_variable));
  if (!folders.empty()) return folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"})
    add_root(os::environment(variable));
  folders.emplace_back();
  add_root(folder_of(folder_of(os::find_program("nvcc"))));
  add_root(os::environment("CONDA_PREFIX"));
  add_root("/usr/local/cuda");
  for (int major = newest_major; major >= oldest_major; --major) add_root(text::join("/usr/local/cuda-", major));
  add_root("/opt/cuda");
  folders.emplace_back(GANTRY_BUILT_WITH_CUDA_LIBRARIES "/");
  return folders;
}

/// Code from a newer major version than the driver's does not load; a newer minor one's cubins do.
std::string find_nvrtc(backend::Cache& cache) {
  if (const std::string named = path_in(compiler_variable); !named.empty()) {
    if (std::string file = driver::locate_library(cache, {&named, 1}, "nvrtcVersion"); !file.empty()) return file;
    fail(ErrorCode::unavailable, compiler_variable, " is '", named, "', which does not load as libnvrtc");
  }
  const int driver_major = installed_driver_version() / 1000;
  const int newest = driver_major >= oldest_major ? driver_major : newest_major;
  std::vector<std::string> candidates;
  for (const std::string& folder : library_folders()) {
    for (int major = newest; major >= oldest_major; --major)
      candidates.push_back(text::join(folder, "libnvrtc.so.", major));
  }
  if (std::string file = driver::locate_library(cache, candidates, "nvrtcVersion"); !file.empty()) return file;
  const std::string root = path_in(root_variable);
  fail(ErrorCode::unavailable, "no NVRTC of CUDA ", oldest_major,
       newest != oldest_major ? text::join(" to ", newest) : "",
       driver_major >= oldest_major ? ", which is what the driver can run," : "", " was found",
       root.empty() ? text::join("; install the CUDA Toolkit, or set ", root_variable, " to it")
                    : text::join(" in '", root, "', which ", root_variable, " names"));
}

/// A compiler that is named on its own may come without headers.
std::string folder_for(const std::string& nvrtc) {
  if (path_in(compiler_variable).empty()) return folder_of(nvrtc);
  std::vector<std::string> folders = library_folders();
  if (path_in(root_variable).empty()) folders.insert(folders.begin(), folder_of(nvrtc) + '/');
  for (const std::string& folder : folders) {
    if (!folder.empty() && !os::identity_of_file(folder + "../include/cuda_fp16.h").empty()) return folder_of(folder);
  }
  return folder_of(nvrtc);
}

}  // namespace

Toolkit::Toolkit(backend::Cache& cache) : library(find_nvrtc(cache)), folder(folder_for(library)) {
  const std::string home = os::folder_of_library(&newest_major);
  const std::string headers = folder + "/../include";
  toolchain = {os::identity_of_file(library),
               {home + "/standard", headers, headers + "/cccl"},
               {backend::installed_header(home, backend::implied_header)}};
}

std::string Toolkit::beside_nvrtc(std::string_view name) const { return text::join(folder_of(library), '/', name); }

os::SharedLibrary open_runtime(backend::Cache& cache) {
  const auto name_of = [](int major) { return text::join("libcudart.so.", major); };
  for (int major = newest_major; major >= oldest_major; --major) {
    if (os::SharedLibrary loaded = os::SharedLibrary::if_loaded(name_of(major))) return loaded;
  }
  const Toolkit toolkit(cache);
  for (int major = newest_major; major >= oldest_major; --major) {
    if (os::SharedLibrary library(text::join(toolkit.folder, '/', name_of(major))); library) return library;
  }
  fail(ErrorCode::unavailable, "there is no libcudart in ", toolkit.folder);
}

os::SharedLibrary open_cupti() {
  if (const std::string named = path_in(cupti_variable); !named.empty()) {
    if (os::SharedLibrary library(named); library) return library;
    fail(ErrorCode::unavailable, cupti_variable, " is '", named, "', which does not load as CUPTI");
  }
  const int newest = installed_driver_version() / 1000;
  const auto name_of = [](int major) { return text::join("libcupti.so.", major); };
  for (int major = newest; major >= oldest_major; --major) {
    if (os::SharedLibrary loaded = os::SharedLibrary::if_loaded(name_of(major))) return loaded;
  }
  for (const std::string& folder : library_folders()) {
    for (int major = newest; major >= oldest_major; --major) {
      if (os::SharedLibrary library(folder + name_of(major)); library) return library;
      if (folder.empty()) continue;
      if (os::SharedLibrary library(root_of(folder) + "/extras/CUPTI/lib64/" + name_of(major)); library) return library;
    }
  }
  fail(ErrorCode::unavailable, "no CUPTI that the driver can run was found; install the CUDA Toolkit's, or set ",
       cupti_variable, " to it");
}

std::string find_disassembler() {
  if (const std::string named(text::trim(os::environment("GANTRY_NVDISASM"))); !named.empty())
    return os::find_program(named);
  for (const std::string& folder : library_folders()) {
    const std::string name = folder.empty() ? "nvdisasm" : root_of(folder) + "/bin/nvdisasm";
    if (std::string program = os::find_program(name); !program.empty()) return program;
  }
  return {};
}

}  // namespace gantry::cuda
