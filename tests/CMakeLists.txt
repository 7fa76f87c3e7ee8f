find_package(Catch2 CONFIG QUIET)
gantry_require(Catch2_FOUND "The tests need Catch2" catch2)
list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}")
include(Catch)

# Test code is long and mostly waits for a device, so compiling it fast matters more than running it fast.
add_compile_options(-O1)

add_library(gantry_test_files STATIC support/files.cpp)
target_include_directories(gantry_test_files PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/base/include")
target_link_libraries(gantry_test_files PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(gantry_test_session STATIC support/session.cpp)
target_link_libraries(gantry_test_session PUBLIC gantry_test_files Catch2::Catch2)
target_compile_options(gantry_test_session PRIVATE -O0)

add_library(gantry_faulty MODULE faults/faulty_plugin.cpp)
set_target_properties(gantry_faulty PROPERTIES PREFIX "" OUTPUT_NAME gantry-faulty
                                               LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry-tests/plugins")
target_link_libraries(gantry_faulty PRIVATE gantry_contract)
gantry_limit_exports(gantry_faulty "${CMAKE_CURRENT_SOURCE_DIR}/faults/exports.map")
gantry_add_plugin(stale lib/gantry-tests/unusable faults/stale_plugin.cpp)
gantry_add_plugin(broken lib/gantry-tests/unusable faults/broken_plugin.cpp)

add_executable(gantry-scenario scenarios/contexts.cpp scenarios/damage.cpp scenarios/main.cpp scenarios/partner.cpp
               scenarios/threads.cpp)
target_link_libraries(gantry-scenario PRIVATE gantry::gantry gantry_test_files)

add_executable(gantry-conformance
  support/fixture.cpp conformance/contents_test.cpp conformance/copy_test.cpp conformance/device_test.cpp
  conformance/glsl_test.cpp conformance/graph_test.cpp conformance/host_memory_test.cpp conformance/launch_test.cpp
  conformance/lifetime_test.cpp conformance/module_test.cpp conformance/pitched_test.cpp
  conformance/pool_test.cpp conformance/process_test.cpp conformance/stream_test.cpp conformance/wait_test.cpp
  conformance/cluster_test.cpp conformance/driver_pool_test.cpp conformance/link_test.cpp conformance/peer_test.cpp
  conformance/sharing_test.cpp conformance/virtual_memory_test.cpp conformance/capture_test.cpp
  conformance/graph_building_test.cpp conformance/graph_lifetime_test.cpp conformance/graph_update_test.cpp
  conformance/damage_test.cpp faults/failing_call_test.cpp faults/failing_feature_test.cpp model/model_test.cpp)
target_link_libraries(gantry-conformance PRIVATE gantry::gantry gantry_test_session)
add_dependencies(gantry-conformance gantry-scenario gantry_faulty)
gantry_add_data(gantry-conformance tests
  kernels/kernels.cu kernels/formats.cu kernels/common.glsl kernels/exchange.comp
  kernels/follow.comp kernels/geometry.comp kernels/mixed.comp kernels/saxpy.comp
  kernels/dependent.cu kernels/link/callee.cu kernels/link/caller.cu kernels/link/common.cuh)

if("vulkan" IN_LIST GANTRY_BACKENDS)
  gantry_add_compiled_data(gantry-conformance tests/saxpy.spv kernels/saxpy.comp "${GANTRY_GLSLANG}" --quiet --target-env vulkan1.2)

  add_library(gantry_lossy_loader SHARED faults/lossy_loader.cpp)
  target_include_directories(gantry_lossy_loader SYSTEM PRIVATE "${GANTRY_VULKAN_INCLUDE_DIR}")
  target_link_libraries(gantry_lossy_loader PRIVATE gantry_base)
  set_target_properties(gantry_lossy_loader PROPERTIES OUTPUT_NAME vulkan SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry-tests/lossy-loader")
endif()

if("cuda" IN_LIST GANTRY_BACKENDS)
  target_sources(gantry-conformance PRIVATE conformance/cuda_test.cpp)
  target_include_directories(gantry-conformance SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

  set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}")
  gantry_add_compiled_data(gantry-conformance tests/formats.ptx kernels/formats.cu "${nvcc}" -ptx)
  gantry_add_compiled_data(gantry-conformance tests/link/callee.cubin kernels/link/callee.cu "${nvcc}" -cubin -rdc=true
                           -arch=sm_90)
  gantry_add_compiled_data(gantry-conformance tests/formats.fatbin kernels/formats.cu "${nvcc}" -fatbin -arch=all-major)
  # With zstd and with LZ4. An nvcc that offers no choice has LZ4 for both.
  set(small "${nvcc}" -fatbin -arch=all-major -Xfatbin -compress-all)
  set(fast ${small})
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND small --compress-mode=size)
    list(APPEND fast --compress-mode=speed)
  endif()
  foreach(mode IN ITEMS small fast)
    gantry_add_compiled_data(gantry-conformance tests/formats.${mode}.fatbin kernels/formats.cu ${${mode}})
  endforeach()
  gantry_add_compiled_data(gantry-conformance tests/formats.sm_90a.fatbin kernels/formats.cu "${nvcc}" -fatbin
                           -gencode arch=compute_90a,code=sm_90a)
  gantry_add_compiled_data(gantry-conformance tests/link/caller.ptx kernels/link/caller.cu "${nvcc}" -rdc=true -ptx)
  set(kinds ptx fatbin o a)
  set(flags -ptx -fatbin -c -lib)
  foreach(kind flag IN ZIP_LISTS kinds flags)
    gantry_add_compiled_data(gantry-conformance tests/link/callee.${kind} kernels/link/callee.cu "${nvcc}" -rdc=true ${flag})
  endforeach()
  execute_process(COMMAND "${nvcc}" --list-gpu-code OUTPUT_VARIABLE architectures)
  string(REGEX MATCHALL "sm_[0-9]+" architectures "${architectures}")
  list(REMOVE_DUPLICATES architectures)
  foreach(architecture IN LISTS architectures)
    gantry_add_compiled_data(gantry-conformance tests/formats.${architecture}.cubin kernels/formats.cu "${nvcc}" -cubin -arch=${architecture})
  endforeach()

  add_library(gantry_old_driver SHARED faults/old_driver.cpp)
  target_include_directories(gantry_old_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(gantry_old_driver PRIVATE gantry_base)
  set_target_properties(gantry_old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry-tests/old-driver")
endif()

set(ptx_backends ${GANTRY_BACKENDS})
list(REMOVE_ITEM ptx_backends hip)

add_subdirectory(mutants)
add_subdirectory(compile)
add_subdirectory(differential)
add_subdirectory(kernels)
add_subdirectory(functions)
add_subdirectory(fuzz)
add_subdirectory(groups)
add_subdirectory(half)
add_subdirectory(includes)
add_subdirectory(lanes)
add_subdirectory(language)
add_subdirectory(lints)
add_subdirectory(math)
add_subdirectory(printing)
add_subdirectory(ptx)
add_subdirectory(textures)

add_executable(gantry-unit-tests unit/api_test.cpp unit/box_test.cpp unit/bundle_test.cpp unit/cache_test.cpp
               unit/format_test.cpp unit/heap_test.cpp unit/main.cpp unit/plugin_test.cpp unit/processors_test.cpp
               unit/signature_test.cpp unit/staging_plan_test.cpp unit/ticks_test.cpp)
target_link_libraries(gantry-unit-tests PRIVATE gantry_core gantry_profiler gantry_test_session)
target_include_directories(gantry-unit-tests PRIVATE "${PROJECT_SOURCE_DIR}/shaders/types")
if("cuda" IN_LIST GANTRY_BACKENDS)
  target_sources(gantry-unit-tests PRIVATE unit/cubin_tables_test.cpp unit/fatbin_test.cpp unit/nvrtc_test.cpp)
endif()

# A test has the label of the backend that it needs, or `host` if it needs none. `package` marks the scripts that build
# or install.
function(add_script_test labels name script)
  list(GET labels 0 label)
  add_test(NAME "${label}:${name}" COMMAND "${script}" ${ARGN})
  set_tests_properties("${label}:${name}" PROPERTIES LABELS "${labels}" TIMEOUT 900)
endfunction()

set(package "${CMAKE_CURRENT_SOURCE_DIR}/package")
# Only check-install builds it, but clang-tidy needs its compile commands and its generated headers.
add_subdirectory(package/consumer EXCLUDE_FROM_ALL)
catch_discover_tests(gantry-unit-tests TEST_PREFIX "host:" PROPERTIES LABELS host TIMEOUT 900)
if(ptx_backends)
  add_script_test(host "gantry compile works" "${CMAKE_CURRENT_SOURCE_DIR}/programs/check-compile" "${PROJECT_BINARY_DIR}"
                  ${GANTRY_BACKENDS})
endif()
add_script_test("host;package" "BACKEND chooses the plugins" "${package}/check-configure" "-DGANTRY_ROCM=${GANTRY_ROCM}"
                ${GANTRY_BACKENDS})
add_script_test("host;package" "arguments never narrow silently" "${package}/check-narrowing" "${CMAKE_CXX_COMPILER}")
add_script_test("host;package" "CPack makes a tarball and a Debian package" "${package}/check-archives" "${PROJECT_BINARY_DIR}")
if("vulkan" IN_LIST GANTRY_BACKENDS)
  foreach(compiler IN ITEMS g++ clang++-19)
    add_script_test("slow;package" "another project builds Gantry through FetchContent, with ${compiler}"
                    "${package}/check-fetch" "${PROJECT_BINARY_DIR}" ${compiler})
  endforeach()
  add_script_test(slow "the Vulkan suite passes in one process, which exits cleanly" "$<TARGET_FILE:gantry-conformance>"
                  --backend vulkan)
  set_tests_properties("slow:the Vulkan suite passes in one process, which exits cleanly"
                       PROPERTIES FAIL_REGULAR_EXPRESSION "Vulkan validation")
endif()
add_script_test("host;package" "includes follow the layout" "${package}/check-layering")

add_subdirectory(docs)
add_subdirectory(interop)
add_subdirectory(profiler)
if("cuda" IN_LIST GANTRY_BACKENDS)
  add_subdirectory(simulated)
endif()

# After all that adds a bundle.
if("hip" IN_LIST GANTRY_BACKENDS)
  add_subdirectory(hip)
endif()

foreach(backend IN LISTS GANTRY_BACKENDS)
  # A message that comes after a test's end, as the process exits, is printed and so is caught here.
  catch_discover_tests(gantry-conformance TEST_PREFIX "${backend}:" EXTRA_ARGS --backend ${backend}
                       PROPERTIES LABELS ${backend} TIMEOUT 900 FAIL_REGULAR_EXPRESSION "Vulkan validation")
  add_script_test(${backend} "the model test fails on each mutant" "${GANTRY_DATA_DIR}/tests/run-mutants" ${backend})
  add_script_test(${backend} "the gantry command, the demo and the benchmark work"
                  "${CMAKE_CURRENT_SOURCE_DIR}/programs/check-programs" "${PROJECT_BINARY_DIR}" ${backend})
  add_script_test(${backend} "vector_add adds 50,000,000 floats" "${CMAKE_CURRENT_SOURCE_DIR}/programs/check-vector-add"
                  "${PROJECT_BINARY_DIR}" ${backend})
  add_script_test(${backend} "the reduction, the pipeline, N-body and the stencil are right"
                  "${CMAKE_CURRENT_SOURCE_DIR}/programs/check-examples" "${PROJECT_BINARY_DIR}" ${backend})
  add_script_test("${backend};package" "a pack runs after it is moved" "${package}/check-pack" "${PROJECT_BINARY_DIR}" ${backend})
  add_script_test("${backend};package" "another project uses the installed package" "${package}/check-install"
                  "${PROJECT_BINARY_DIR}" ${backend})
endforeach()

# A backend that is named but was not built is a failure, not an empty run.
foreach(backend IN LISTS known_backends)
  if(NOT backend IN_LIST GANTRY_BACKENDS)
    add_script_test(${backend} "the plugin is in this build" "$<TARGET_FILE:gantry-conformance>" --backend ${backend} "[device]")
  endif()
endforeach()
