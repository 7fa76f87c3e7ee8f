#pragma once

#include <mutex>
#include <optional>
#include <utility>

namespace gantry {

/// A value that the first thread to need it makes. If that throws, the next one tries again.
template <class T>
class Lazy {
 public:
  template <class... Arguments>
  const T& get(Arguments&&... arguments) {
    const std::lock_guard lock(mutex_);
    return value_ ? *value_ : value_.emplace(std::forward<Arguments>(arguments)...);
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

}  // namespace gantry
