#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>
#include <utility>

namespace gantry::backend {

/// The driver's objects in one context. So the context can end while the core still holds what owns them.
class Inventory {
 public:
  /// Frees one, as it is destroyed or as the inventory closes, whichever comes first. Declare it after all that the
  /// freeing uses.
  class Item {
   public:
    Item() noexcept = default;
    Item(const Item&) = delete;
    Item& operator=(const Item&) = delete;
    ~Item() {
      if (inventory_ == nullptr) return;
      const std::shared_lock open(inventory_->closing_);
      if (inventory_->remove(*this)) free_();
    }

    /// At most once. `free` destroys no other item.
    void hold(Inventory& inventory, std::function<void()> free) noexcept {
      free_ = std::move(free);
      inventory_ = &inventory;
      inventory.add(*this);
    }

   private:
    friend Inventory;

    Inventory* inventory_ = nullptr;
    std::function<void()> free_;
    Item* older_ = nullptr;
    Item* newer_ = nullptr;
  };

  /// Frees all, the newest first; or only forgets them, if they have gone with their context.
  void close(bool frees) noexcept {
    const std::lock_guard alone(closing_);
    for (Item* item = std::exchange(newest_, nullptr); item != nullptr && frees; item = item->older_) item->free_();
    is_closed_ = true;
  }

 private:
  void add(Item& item) noexcept {
    const std::lock_guard lock(mutex_);
    item.older_ = std::exchange(newest_, &item);
    if (item.older_ != nullptr) item.older_->newer_ = &item;
  }

  bool remove(const Item& item) noexcept {
    const std::lock_guard lock(mutex_);
    if (is_closed_) return false;
    (item.newer_ != nullptr ? item.newer_->older_ : newest_) = item.older_;
    if (item.older_ != nullptr) item.older_->newer_ = item.newer_;
    return true;
  }

  std::shared_mutex closing_;
  std::mutex mutex_;
  Item* newest_ = nullptr;
  bool is_closed_ = false;
};

}  // namespace gantry::backend
