find_path(GANTRY_SPIRV_HEADERS_DIR spirv/unified1/GLSL.std.450.h HINTS "$ENV{VULKAN_SDK}/include")
gantry_require(GANTRY_SPIRV_HEADERS_DIR "The PTX compiler needs the SPIR-V headers" spirv-headers)

add_library(gantry_ptx STATIC
  link.cpp ptx.cpp
  syntax/lexer.cpp syntax/operands.cpp syntax/parser.cpp syntax/tree.cpp syntax/variables.cpp
  ir/alignment.cpp ir/builder.cpp ir/flow.cpp ir/fold.cpp
  lower/bits.cpp lower/comparisons.cpp lower/control.cpp lower/floats.cpp lower/frame.cpp lower/half_formats.cpp
  lower/halves.cpp lower/integers.cpp lower/lower.cpp lower/memory.cpp lower/moves.cpp lower/reports.cpp
  lower/rounding.cpp lower/special.cpp lower/step.cpp lower/sync.cpp lower/textures.cpp
  passes/barriers.cpp
  passes/block_votes.cpp passes/convergence.cpp passes/deferral.cpp passes/divergence.cpp passes/failures.cpp
  passes/indices.cpp passes/lanes.cpp passes/launch.cpp passes/lockstep.cpp passes/loops.cpp passes/memory.cpp
  passes/printing.cpp passes/quirks.cpp passes/rendezvous.cpp passes/simplify.cpp passes/spaces.cpp passes/spins.cpp
  passes/structure.cpp passes/subgroups.cpp
  spirv/arithmetic.cpp spirv/emit.cpp spirv/emitter.cpp spirv/groups.cpp spirv/halves.cpp spirv/images.cpp
  spirv/memory.cpp spirv/writer.cpp)
target_include_directories(gantry_ptx SYSTEM PRIVATE "${GANTRY_SPIRV_HEADERS_DIR}")
target_link_libraries(gantry_ptx PUBLIC gantry_base)
