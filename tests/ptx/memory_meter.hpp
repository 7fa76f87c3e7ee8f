#pragma once

#include <cstddef>
#include <functional>

namespace test {

/// The most bytes that `work` holds at once through `operator new`. For programs with one thread.
std::size_t peak_bytes(const std::function<void()>& work);

}  // namespace test
