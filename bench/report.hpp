#pragma once

#include <span>

#include <gantry/gantry.hpp>

#include "bench/measure.hpp"

namespace bench {

void print_table(std::span<const gantry::Device> devices, std::span<const Result> results);
void print_json(std::span<const gantry::Device> devices, std::span<const Result> results);

}  // namespace bench
