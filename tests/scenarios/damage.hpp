#pragma once

namespace test {

/// Loads or links copies of the module GANTRY_TEST_MODULE, each with one damaged byte, and prints how many were
/// refused. It launches none.
void load_damaged();

/// Links a cubin in which one of NVIDIA's sections has another type, for each of those, and prints the errors.
void link_damaged();

/// Links PTX, an object twice, and then a library with no device left for other processes. It prints whether each link
/// started a process, and its log.
void link_repeatedly();

}  // namespace test
