# The loader is opened at run time, by volk. The compiler and the SPIR-V libraries are linked in.
add_library(gantry_vulkan_objects OBJECT
  adapter.cpp backing.cpp bindings.cpp context.cpp copy_lane.cpp device.cpp driver_check.cpp encoder.cpp event.cpp executable.cpp
  features.cpp graph.cpp grid_parts.cpp image.cpp instance.cpp kernel.cpp memory.cpp native.cpp plugin.cpp
  print_format.cpp ptx_module.cpp reconvergence.cpp reports.cpp result.cpp scheduler.cpp semaphore.cpp
  shared_records.cpp sharing.cpp sparse.cpp specialization.cpp spirv.cpp spirv_module.cpp stream.cpp texture_table.cpp
  textures.cpp translator.cpp validate.cpp volk.cpp)
target_include_directories(gantry_vulkan_objects SYSTEM PUBLIC "${GANTRY_VULKAN_INCLUDE_DIR}" "${GANTRY_VOLK_DIR}")
target_link_libraries(gantry_vulkan_objects PUBLIC gantry_contract gantry_ptx gantry_shaders glslang::SPIRV glslang::glslang
                      glslang::glslang-default-resource-limits SPIRV-Tools-opt spirv-cross-core)
add_subdirectory(compiler)

gantry_add_backend(vulkan)
target_link_libraries(gantry_vulkan PRIVATE gantry_vulkan_objects)
