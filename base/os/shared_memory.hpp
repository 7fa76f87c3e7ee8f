#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/os/file.hpp"

// Memory of the host that several processes map. A failure throws a `std::system_error`.
namespace gantry::os {

/// A file of zeros with no name.
Descriptor create_memory_file(std::size_t bytes);

class FileMapping {
 public:
  FileMapping(const Descriptor& file, std::size_t bytes);
  FileMapping(const FileMapping&) = delete;
  FileMapping& operator=(const FileMapping&) = delete;
  ~FileMapping();

  void* start() const noexcept { return start_; }

 private:
  void* start_;
  std::size_t bytes_;
};

/// Tells the users of a file that the one of this number is there, until this is destroyed or its process ends.
class Presence {
 public:
  Presence(const Descriptor& file, std::uint32_t number);

  std::uint32_t number() const noexcept { return number_; }
  bool has(std::uint32_t number) const noexcept;

 private:
  Descriptor own_;
  std::uint32_t number_;
};

// Unlike the members of `std::atomic`, these work between processes. A sleep may end early.
void sleep_while_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                       std::chrono::milliseconds most) noexcept;
void wake_sleepers(const std::atomic<std::uint32_t>& word) noexcept;

}  // namespace gantry::os
