// Any text is either refused with a position, or translates to valid SPIR-V. The lints skim any text, and the
// linker takes or refuses it.

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <spirv-tools/libspirv.hpp>

#include <gantry/error.hpp>

#include "compile/survey.hpp"
#include "ptx/link.hpp"
#include "ptx/ptx.hpp"

namespace {

template <class Work>
void unless_refused(const Work& work) {
  try {
    work();
  } catch (const gantry::Error& error) {
    if (error.line() > 0) return;
    std::printf("an error without a position: %s\n", error.what());
    std::abort();
  }
}

void validate(const gantry::ptx::Translation& translation) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([](auto, auto, const auto&, const char* message) { std::printf("%s\n", message); });
  if (!tools.Validate(translation.spirv)) std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gantry::compile::survey_of({reinterpret_cast<const char*>(data), size}, {true, true});
  try {
    const gantry::ptx::Unit unit{"input.ptx", {reinterpret_cast<const char*>(data), size}};
    gantry::ptx::link(std::span<const gantry::ptx::Unit>(std::array{unit, unit}).first(1 + size % 2));
  } catch (const gantry::Error& error) {
    if (error.code() != gantry::ErrorCode::compilation_failed) std::abort();
  }
  unless_refused([&] {
    const gantry::ptx::Module module({reinterpret_cast<const char*>(data), size}, "input.ptx");
    if (module.variable_bytes() < 1'000'000) module.initial_variables(0x1000);
    const auto bit = [&](unsigned which) { return (size >> which & 1U) != 0; };
    for (const auto& kernel : module.kernels()) {
      unless_refused([&] {
        validate(module.translate(kernel.symbol,
                                  {.subgroups = bit(0),
                                   .narrow_storage = bit(1),
                                   .shared_views = bit(5),
                                   .halves = bit(6),
                                   .mesa = bit(7),
                                   .line_info = bit(2)},
                                  {{bit(3) ? 64U : 7U, 3, 1}, 256, bit(4)}));
      });
    }
  });
  return 0;
}
