#pragma once

#include <string>

namespace test {

/// Runs Catch2 with one more option, `--backend`, and an empty compile cache. Ends with a line of counts.
int run_session(int argc, char** argv, void (*before_tests)());

/// What `--backend` gave; empty without it.
const std::string& selector();

/// Counts the running test as skipped, and prints why.
void skip(const std::string& reason);

}  // namespace test
