#include "base/os/shared_memory.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <string>
#include <system_error>

namespace gantry::os {

Descriptor create_memory_file(std::size_t bytes) {
  Descriptor file(memfd_create("gantry", MFD_CLOEXEC));
  if (!file || ftruncate(file.get(), static_cast<off_t>(bytes)) != 0)
    throw std::system_error(errno, std::generic_category(), "creating memory to share");
  return file;
}

FileMapping::FileMapping(const Descriptor& file, std::size_t bytes)
    : start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0)), bytes_(bytes) {
  if (start_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mapping shared memory");
}

FileMapping::~FileMapping() { munmap(start_, bytes_); }

// It is a lock on one byte. That belongs to an opening of the file, which every copy of a descriptor shares.
Presence::Presence(const Descriptor& file, std::uint32_t number)
    : own_(open(("/proc/self/fd/" + std::to_string(file.get())).c_str(), O_RDWR | O_CLOEXEC)), number_(number) {
  struct flock byte{F_RDLCK, SEEK_SET, number, 1, 0};
  if (!own_ || fcntl(own_.get(), F_OFD_SETLK, &byte) != 0)
    throw std::system_error(errno, std::generic_category(), "joining the users of shared memory");
}

bool Presence::has(std::uint32_t number) const noexcept {
  struct flock byte{F_WRLCK, SEEK_SET, number, 1, 0};
  return number == number_ || fcntl(own_.get(), F_OFD_GETLK, &byte) != 0 || byte.l_type != F_UNLCK;
}

void sleep_while_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                       std::chrono::milliseconds most) noexcept {
  const timespec limit{most.count() / 1000, most.count() % 1000 * 1000000};
  syscall(SYS_futex, &word, FUTEX_WAIT, value, &limit, nullptr, 0);
}

void wake_sleepers(const std::atomic<std::uint32_t>& word) noexcept {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace gantry::os
