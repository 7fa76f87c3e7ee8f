# The device headers for AMD's GPUs, run on the host. The size of a wave is a constant to them, so each has a program.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
add_library(gantry_lanes_support OBJECT ../unit/main.cpp wave.cpp)
target_link_libraries(gantry_lanes_support PUBLIC gantry_base gantry_test_session)
target_include_directories(gantry_lanes_support SYSTEM PUBLIC stand_ins "${PROJECT_SOURCE_DIR}/shaders/include"
                           "${PROJECT_SOURCE_DIR}/shaders/types")
target_compile_definitions(gantry_lanes_support PUBLIC __AMDGCN__)

foreach(lanes IN ITEMS 32 64)
  add_executable(gantry-lanes-${lanes} lanes_test.cpp)
  target_compile_definitions(gantry-lanes-${lanes} PRIVATE __GANTRY_WAVE_LANES=${lanes})
  target_link_libraries(gantry-lanes-${lanes} PRIVATE gantry_lanes_support)
  catch_discover_tests(gantry-lanes-${lanes} TEST_PREFIX "host:" TEST_SUFFIX " on waves of ${lanes}"
                       PROPERTIES LABELS host TIMEOUT 900)
endforeach()

add_executable(gantry-amd-numbers numbers_test.cpp)
target_compile_options(gantry-amd-numbers PRIVATE -frounding-math -ffp-contract=off)
target_link_libraries(gantry-amd-numbers PRIVATE gantry_lanes_support)
catch_discover_tests(gantry-amd-numbers TEST_PREFIX "host:" PROPERTIES LABELS host TIMEOUT 900)
