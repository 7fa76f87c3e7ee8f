#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace gantry::profiler {

/// Puts the item with the greatest key first, and keeps the order of equal ones. Each key is found once.
template <class Item, class Key>
void rank(std::vector<Item>& items, const Key& key) {
  std::vector<std::pair<std::remove_cvref_t<std::invoke_result_t<const Key&, const Item&>>, std::size_t>> order;
  order.reserve(items.size());
  for (const Item& item : items) order.emplace_back(std::invoke(key, item), items.size() - order.size());
  std::ranges::sort(order, std::greater());
  std::vector<Item> ranked;
  ranked.reserve(items.size());
  for (const auto& entry : order) ranked.push_back(std::move(items[items.size() - entry.second]));
  items = std::move(ranked);
}

}  // namespace gantry::profiler
