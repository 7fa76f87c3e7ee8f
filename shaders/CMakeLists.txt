# Built-in kernels, each as a header that holds its SPIR-V in the array NAME_spirv.
add_library(gantry_shaders INTERFACE)
target_include_directories(gantry_shaders SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated/shaders")
foreach(name IN ITEMS fma long_loop shuffle)
  set(header "${PROJECT_BINARY_DIR}/generated/shaders/${name}.h")
  add_custom_command(OUTPUT "${header}" DEPENDS ${name}.comp VERBATIM
                     COMMAND "${GANTRY_GLSLANG}" --quiet --target-env vulkan1.2 --vn ${name}_spirv -o "${header}"
                             "${CMAKE_CURRENT_SOURCE_DIR}/${name}.comp")
  target_sources(gantry_shaders PRIVATE "${header}")
endforeach()

# The headers that make CUDA C++ compile without a vendor's SDK. The Vulkan plugin finds them in include/ beside itself.
file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/*)
set(copies "")
foreach(header IN LISTS device_headers)
  set(copy "${PROJECT_BINARY_DIR}/lib/gantry/${header}")
  add_custom_command(OUTPUT "${copy}" DEPENDS ${header} VERBATIM
                     COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${header}" "${copy}")
  list(APPEND copies "${copy}")
endforeach()
add_custom_target(gantry_device_headers DEPENDS ${copies})
add_dependencies(gantry_shaders gantry_device_headers)
install(DIRECTORY include DESTINATION "${CMAKE_INSTALL_LIBDIR}/gantry")
