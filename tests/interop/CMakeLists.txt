target_sources(gantry-conformance PRIVATE binding_test.cpp cleanup_test.cpp context_test.cpp external_test.cpp
               version_test.cpp wrapping_test.cpp)
gantry_add_bundle(gantry-conformance tests/fetch.gantry fetch.cu)

if("vulkan" IN_LIST GANTRY_BACKENDS)
  target_sources(gantry-conformance PRIVATE vulkan_test.cpp)
  target_include_directories(gantry-conformance SYSTEM PRIVATE "${GANTRY_VULKAN_INCLUDE_DIR}")
endif()

if(NOT "cuda" IN_LIST GANTRY_BACKENDS)
  return()
endif()
target_sources(gantry-conformance PRIVATE cuda_context_test.cpp)
add_script_test(host "the variables choose the CUDA Toolkit and its compiler" "${CMAKE_CURRENT_SOURCE_DIR}/check-toolkits"
                "${PROJECT_BINARY_DIR}" "${CUDAToolkit_LIBRARY_DIR}")

if(NOT TARGET CUDA::cublas)
  message(STATUS "Gantry: leaving out the tests beside cuBLAS and Thrust, since the toolkit has no cuBLAS")
  return()
endif()
set(neighbour "${PROJECT_BINARY_DIR}/lib/gantry-tests/neighbour.so")
add_custom_command(OUTPUT "${neighbour}" DEPENDS neighbour.cu neighbour.hpp VERBATIM
                   COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -shared -Xcompiler -fPIC -cudart shared -std=c++17
                           -gencode arch=compute_75,code=compute_75 -I "${PROJECT_SOURCE_DIR}"
                           "${CMAKE_CURRENT_SOURCE_DIR}/neighbour.cu" -lcublas -Xlinker "-rpath=${CUDAToolkit_LIBRARY_DIR}"
                           -o "${neighbour}")
add_custom_target(gantry_neighbour DEPENDS "${neighbour}")
add_dependencies(gantry-conformance gantry_neighbour)
target_sources(gantry-conformance PRIVATE neighbour_test.cpp)
