#pragma once

// What ends a primary context, which no other test could share a process with.
namespace test {

void primary_context();
/// On CUDA.
void foreign_reset();

}  // namespace test
