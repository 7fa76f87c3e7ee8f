# Built-in kernels, each as a header that holds its SPIR-V in an array of the same name.
set(header "${PROJECT_BINARY_DIR}/generated/shaders/long_loop.h")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated/shaders")
add_custom_command(OUTPUT "${header}" DEPENDS long_loop.comp VERBATIM
                   COMMAND "${GANTRY_GLSLANG}" --quiet --target-env vulkan1.2 --vn long_loop_spirv -o "${header}"
                           "${CMAKE_CURRENT_SOURCE_DIR}/long_loop.comp")
add_library(gantry_shaders INTERFACE "${header}")
target_include_directories(gantry_shaders SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/generated")
