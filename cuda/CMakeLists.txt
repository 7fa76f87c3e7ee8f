# Only the toolkit's headers are used here: the driver and NVRTC are opened at run time. The tests' build of the HIP
# plugin for NVIDIA's platform has the compiler too.
add_library(gantry_nvrtc STATIC assembler_log.cpp compiler.cpp nvrtc.cpp symbols.cpp toolkit.cpp)
target_include_directories(gantry_nvrtc SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${GANTRY_NVRTC_INCLUDE_DIR}")
target_compile_definitions(gantry_nvrtc PRIVATE GANTRY_BUILT_WITH_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
target_link_libraries(gantry_nvrtc PUBLIC gantry_driver)

# What the plugin and try-link share.
add_library(gantry_cuda_link STATIC errors.cpp jit.cpp link.cpp)
target_include_directories(gantry_cuda_link SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} "${GANTRY_NVRTC_INCLUDE_DIR}")
target_link_libraries(gantry_cuda_link PUBLIC gantry_nvrtc)

gantry_add_backend(cuda contexts.cpp external.cpp graphs.cpp launch.cpp link_trials.cpp linker.cpp module.cpp
                   plugin.cpp profiling/profiling.cpp textures.cpp vendor.cpp wrapped_module.cpp)
target_include_directories(gantry_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${GANTRY_NVRTC_INCLUDE_DIR}")
target_link_libraries(gantry_cuda PRIVATE gantry_cuda_link)
add_dependencies(gantry_cuda gantry_device_headers)

add_executable(gantry_try_link try_link.cpp)
set_target_properties(gantry_try_link PROPERTIES OUTPUT_NAME try-link
                                                 RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry")
target_link_libraries(gantry_try_link PRIVATE gantry_cuda_link)
add_dependencies(gantry_cuda gantry_try_link)
install(TARGETS gantry_try_link RUNTIME DESTINATION "${CMAKE_INSTALL_LIBDIR}/gantry")

find_path(GANTRY_CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
          "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
if(GANTRY_CUPTI_INCLUDE_DIR)
  target_sources(gantry_cuda PRIVATE profiling/activity.cpp profiling/counters.cpp profiling/cupti.cpp
                 profiling/metric_set.cpp profiling/sampling.cpp)
  target_include_directories(gantry_cuda SYSTEM PRIVATE "${GANTRY_CUPTI_INCLUDE_DIR}")
  set_source_files_properties(profiling/profiling.cpp PROPERTIES COMPILE_DEFINITIONS GANTRY_HAS_CUPTI)
else()
  message(STATUS "Gantry: leaving out metrics and sampling, since the toolkit has no CUPTI of CUDA 12.6 or later")
endif()
