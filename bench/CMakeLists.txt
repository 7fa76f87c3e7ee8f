add_executable(gantry-bench borrowing.cpp gantry_subject.cpp loading.cpp main.cpp measure.cpp open_raw_hip.cpp
               report.cpp resampling.cpp tracing.cpp updating.cpp)
target_include_directories(gantry-bench PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(gantry-bench PRIVATE gantry::gantry gantry_bench_race ${CMAKE_DL_LIBS})
gantry_use_command_line(gantry-bench)
gantry_add_data(gantry-bench bench step.cu)
gantry_add_bundle(gantry-bench bench/step.gantry step.cu)
gantry_add_bundle(gantry-bench bench/resample.gantry resample.cu)

if("vulkan" IN_LIST GANTRY_BACKENDS)
  gantry_add_compiled_data(gantry-bench bench/step.spv step.comp "${GANTRY_GLSLANG}" --quiet --target-env vulkan1.2)
  target_sources(gantry-bench PRIVATE raw_vulkan.cpp)
  target_include_directories(gantry-bench SYSTEM PRIVATE "${GANTRY_VULKAN_INCLUDE_DIR}" "${GANTRY_VOLK_DIR}")
else()
  target_sources(gantry-bench PRIVATE no_vulkan.cpp)
endif()

if("cuda" IN_LIST GANTRY_BACKENDS)
  # Both sides launch the same machine code. The static runtime opens the driver itself, so this starts without one.
  gantry_add_compiled_data(gantry-bench bench/step.fatbin step.cu "${CUDAToolkit_NVCC_EXECUTABLE}" -fatbin -arch=all-major)
  target_sources(gantry-bench PRIVATE raw_cuda.cpp)
  target_link_libraries(gantry-bench PRIVATE CUDA::cudart_static)
else()
  target_sources(gantry-bench PRIVATE no_cuda.cpp)
endif()

# gantry_add_raw_hip(TARGET FOLDER PLATFORM) makes FOLDER/raw-hip.so, with the headers of that interface library.
function(gantry_add_raw_hip target folder platform)
  add_library(${target} MODULE "${PROJECT_SOURCE_DIR}/bench/raw_hip.cpp")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}" $<TARGET_PROPERTY:gantry,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE ${platform})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME raw-hip SKIP_BUILD_RPATH ON
                                             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  add_dependencies(gantry-bench ${target})
endfunction()

if("hip" IN_LIST GANTRY_BACKENDS)
  gantry_add_raw_hip(gantry_raw_hip lib/gantry-bench gantry_rocm)
endif()

add_subdirectory(kernels)
add_subdirectory(math)
