// Prints how the compiler's time and memory grow with a kernel's length.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>

#include "ptx/ptx.hpp"
#include "tests/ptx/memory_meter.hpp"
#include "tests/ptx/samples.hpp"

int main() try {
  using Clock = std::chrono::steady_clock;
  std::printf("%-20s%24s%24s%24s\n", "for each instruction", "1,000", "10,000", "100,000");
  for (const test::Strain& strain : test::strains()) {
    std::printf("%-20s", std::string(strain.name).c_str());
    for (const std::size_t instructions : {1000U, 10000U, 100000U}) {
      const std::string text = strain.kernel(instructions);
      auto best = Clock::duration::max();
      std::size_t bytes = 0;
      for (int run = 0; run < 3; ++run) {
        const auto start = Clock::now();
        bytes = test::peak_bytes([&] { gantry::ptx::Module(text, "long.ptx").translate("k", {}, {}); });
        best = std::min(best, Clock::now() - start);
      }
      const double microseconds = std::chrono::duration<double, std::micro>(best).count();
      std::printf("%12.1f us %6zu B", microseconds / static_cast<double>(instructions), bytes / instructions);
    }
    std::printf("\n");
  }
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}
