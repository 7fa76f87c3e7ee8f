#include "tests/ptx/memory_meter.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

std::ptrdiff_t held = 0;
std::ptrdiff_t peak = 0;

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
  held += static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
  peak = std::max(peak, held);
  return memory;
}

void* operator new(std::size_t bytes) {
  void* memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  held -= static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

std::size_t test::peak_bytes(const std::function<void()>& work) {
  const std::ptrdiff_t before = peak = held;
  work();
  return static_cast<std::size_t>(peak - before);
}
