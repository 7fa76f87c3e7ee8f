# The compiler by itself, with no device. The programs stay out of bin/, so that a pack does not carry them.
if(NOT "vulkan" IN_LIST GANTRY_BACKENDS)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")

add_library(gantry_ptx_samples STATIC samples.cpp memory_meter.cpp)
target_link_libraries(gantry_ptx_samples PUBLIC gantry_ptx)

add_executable(gantry-ptx-scaling scaling.cpp)
target_link_libraries(gantry-ptx-scaling PRIVATE gantry_ptx_samples)

add_executable(gantry-ptx-tests link_test.cpp parser_test.cpp translation_test.cpp ../unit/main.cpp)
target_link_libraries(gantry-ptx-tests PRIVATE gantry_ptx_samples gantry_test_session SPIRV-Tools-opt)
add_dependencies(gantry-ptx-tests gantry-differential)
catch_discover_tests(gantry-ptx-tests TEST_PREFIX "host:" PROPERTIES LABELS host TIMEOUT 900)
