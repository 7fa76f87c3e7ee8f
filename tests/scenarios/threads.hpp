#pragma once

// When Gantry's own threads start and run.
namespace test {

/// Prints their names after each of a few kinds of work.
void threads_as_needed();
/// After work that starts every kind, prints whether they all fell asleep.
void idle_threads();

}  // namespace test
