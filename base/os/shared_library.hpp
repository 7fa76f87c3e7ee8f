#pragma once

#include <string>

namespace gantry::os {

/// A library opened at run time. It is never closed: drivers leave threads and exit handlers behind.
class SharedLibrary {
 public:
  SharedLibrary() = default;
  /// A bare name is found on the loader's path.
  explicit SharedLibrary(const std::string& name);

  explicit operator bool() const noexcept { return handle_ != nullptr; }
  /// Why it could not be opened.
  const std::string& error() const noexcept { return error_; }

  /// Null if there is no such symbol.
  template <class Pointer>
  Pointer find(const char* symbol) const noexcept {
    return reinterpret_cast<Pointer>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const noexcept;

  void* handle_ = nullptr;
  std::string error_;
};

/// The absolute path of the library that holds `address`, and its folder; empty if that is unknown.
std::string file_of_library(const void* address);
std::string folder_of_library(const void* address);

/// Changes whenever the code of the library that holds `address` does, so it goes in the key of what that code makes.
std::string identity_of_library(const void* address);

}  // namespace gantry::os
