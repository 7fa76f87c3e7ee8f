# Built-in kernels, each as a header that holds its SPIR-V in the array NAME_spirv.
add_library(gantry_shaders INTERFACE)
target_include_directories(gantry_shaders SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated/shaders")
foreach(name IN ITEMS long_loop shuffle)
  set(header "${PROJECT_BINARY_DIR}/generated/shaders/${name}.h")
  add_custom_command(OUTPUT "${header}" DEPENDS ${name}.comp VERBATIM
                     COMMAND "${GANTRY_GLSLANG}" --quiet --target-env vulkan1.2 --vn ${name}_spirv -o "${header}"
                             "${CMAKE_CURRENT_SOURCE_DIR}/${name}.comp")
  target_sources(gantry_shaders PRIVATE "${header}")
endforeach()
