# `gantry bench` starts lib/gantry-bench/bench, which finds all that it needs beside itself.
set(GANTRY_DATA_DIR "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${GANTRY_DATA_DIR}/gantry-bench")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/..")
set(destination "${CMAKE_INSTALL_LIBDIR}/gantry-bench")
include_directories("${PROJECT_SOURCE_DIR}")

add_library(gantry_bench_race STATIC kernels/race.cpp)
target_link_libraries(gantry_bench_race PUBLIC gantry::gantry)

add_executable(gantry-bench allocating.cpp borrowing.cpp compare.cpp copying.cpp gantry_subject.cpp kernels/measure.cpp
               kernels/workloads.cpp launching.cpp loading.cpp main.cpp open_raw_hip.cpp overlapping.cpp report.cpp
               resampling.cpp starting.cpp tracing.cpp updating.cpp waiting.cpp)
target_link_libraries(gantry-bench PRIVATE gantry_bench_race Threads::Threads ${CMAKE_DL_LIBS})
gantry_use_command_line(gantry-bench)

add_executable(gantry-first-result first_result.cpp)
target_link_libraries(gantry-first-result PRIVATE gantry::gantry)
add_executable(gantry-raw-first-result raw_first_result.cpp)
target_link_libraries(gantry-raw-first-result PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(gantry-bench gantry-first-result gantry-raw-first-result)
foreach(name IN ITEMS bench first-result raw-first-result)
  set_target_properties(gantry-${name} PROPERTIES OUTPUT_NAME ${name})
  install(TARGETS gantry-${name} DESTINATION "${destination}")
endforeach()

set(modules churn.cu resample.cu step.cu kernels/computing.cu kernels/streaming.cu)
set(files ${modules} kernels/collectives.cuh kernels/shapes.hpp)
gantry_add_data(gantry-bench gantry-bench ${files})

if("vulkan" IN_LIST GANTRY_BACKENDS)
  add_library(gantry_bench_vulkan STATIC vulkan_device.cpp)
  target_include_directories(gantry_bench_vulkan SYSTEM PUBLIC "${GANTRY_VULKAN_INCLUDE_DIR}" "${GANTRY_VOLK_DIR}")
  target_compile_definitions(gantry_bench_vulkan PUBLIC BENCH_HAS_VULKAN)
  target_link_libraries(gantry-bench PRIVATE gantry_bench_vulkan)
  target_link_libraries(gantry-raw-first-result PRIVATE gantry_bench_vulkan)
  target_sources(gantry-bench PRIVATE raw_vulkan.cpp)
  gantry_add_compiled_data(gantry-bench gantry-bench/step.spv step.comp "${GANTRY_GLSLANG}" --quiet --target-env vulkan1.2)
  list(APPEND files "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/step.spv")
else()
  target_sources(gantry-bench PRIVATE no_vulkan.cpp)
endif()

# Nothing else that is installed needs nvcc, which refuses many host compilers.
if("cuda" IN_LIST GANTRY_BACKENDS)
  execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -E "${CMAKE_CURRENT_SOURCE_DIR}/step.cu"
                  RESULT_VARIABLE nvcc_status OUTPUT_QUIET ERROR_QUIET)
  if(NOT nvcc_status EQUAL 0)
    message(STATUS "Gantry: leaving CUDA's baselines out of the benchmark, since nvcc does not work here")
  endif()
endif()
if(nvcc_status EQUAL 0)
  # Both sides launch the same machine code. The static runtime opens the driver itself, so this starts without one.
  set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}" -arch=all-major)
  gantry_add_compiled_data(gantry-bench gantry-bench/step.fatbin step.cu ${nvcc} -fatbin)
  list(APPEND files "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/step.fatbin")
  add_custom_command(OUTPUT chevrons.o DEPENDS chevrons.cu chevrons.hpp step.cu step.hpp VERBATIM
                     COMMAND ${nvcc} -std=c++17 -O2 -Xcompiler -fPIC -c "${CMAKE_CURRENT_SOURCE_DIR}/chevrons.cu" -o chevrons.o)
  target_sources(gantry-bench PRIVATE raw_cuda.cpp "${CMAKE_CURRENT_BINARY_DIR}/chevrons.o")
  target_link_libraries(gantry-bench PRIVATE CUDA::cudart_static)
  target_include_directories(gantry-raw-first-result SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(gantry-raw-first-result PRIVATE BENCH_HAS_CUDA)
else()
  target_sources(gantry-bench PRIVATE no_cuda.cpp)
endif()
install(FILES ${files} DESTINATION "${destination}")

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
  install(TARGETS gantry_raw_hip DESTINATION "${destination}")
endif()

# What is not installed.
if(GANTRY_BUILD_TESTS)
  add_executable(gantry-bench-math math/main.cpp)
  set_target_properties(gantry-bench-math PROPERTIES OUTPUT_NAME math)
  target_link_libraries(gantry-bench-math PRIVATE gantry_bench_race)
  gantry_use_command_line(gantry-bench-math)
  add_library(gantry_one_launch OBJECT one_launch.cpp)
  target_link_libraries(gantry_one_launch PRIVATE gantry::gantry)
  gantry_add_bundle(gantry-bench-math gantry-bench/math.gantry math/math.cu)
  foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    gantry_add_bundle(gantry-bench gantry-bench/${name}.gantry ${module})
  endforeach()
endif()
