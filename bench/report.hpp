#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include <gantry/gantry.hpp>

#include "bench/result.hpp"

namespace bench {

/// Prints a table, each row as it comes, or JSON at the end.
class Report {
 public:
  Report(bool json, std::span<const gantry::Device> devices);

  void add(gantry::Device device, const char* group, const Results& results);
  void finish() const;

 private:
  bool json_;
  nlohmann::ordered_json all_;
};

}  // namespace bench
