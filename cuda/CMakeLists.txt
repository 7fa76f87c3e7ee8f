# Only the toolkit's headers are used here: the driver and NVRTC are opened at run time. The tests' build of the HIP
# plugin for NVIDIA's platform has the compiler too.
add_library(gantry_nvrtc STATIC assembler_log.cpp compiler.cpp nvrtc.cpp symbols.cpp toolkit.cpp)
target_include_directories(gantry_nvrtc SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${GANTRY_NVRTC_INCLUDE_DIR}")
target_compile_definitions(gantry_nvrtc PRIVATE GANTRY_BUILT_WITH_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
target_link_libraries(gantry_nvrtc PUBLIC gantry_driver)

gantry_add_backend(cuda contexts.cpp errors.cpp external.cpp graphs.cpp jit.cpp launch.cpp linker.cpp module.cpp
                   plugin.cpp textures.cpp vendor.cpp wrapped_module.cpp)
target_include_directories(gantry_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${GANTRY_NVRTC_INCLUDE_DIR}")
target_link_libraries(gantry_cuda PRIVATE gantry_nvrtc)
add_dependencies(gantry_cuda gantry_device_headers)
