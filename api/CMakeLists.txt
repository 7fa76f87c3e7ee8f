add_library(gantry_core OBJECT
  src/allocate.cpp src/backend.cpp src/box.cpp src/callback.cpp src/capture.cpp src/cleanup.cpp src/code.cpp
  src/compile.cpp src/context.cpp src/context_control.cpp src/device.cpp src/device_state.cpp src/direct.cpp
  src/driver_pool.cpp src/entry.cpp src/event.cpp src/executable.cpp src/fill.cpp src/graph.cpp
  src/graph_lock.cpp src/graph_loop.cpp
  src/handle.cpp src/heap.cpp src/kernel.cpp src/launch.cpp src/ledger.cpp src/link.cpp src/log.cpp src/module.cpp
  src/module_lints.cpp src/native.cpp src/open.cpp src/peers.cpp src/reclaim.cpp src/registration.cpp src/semaphore.cpp
  src/shared_memory.cpp src/side.cpp src/signature.cpp src/spelling.cpp src/staging.cpp src/stream.cpp
  src/stream_borrowing.cpp src/stream_capture.cpp src/stream_state.cpp src/texture.cpp src/texture_copy.cpp
  src/transfer.cpp src/unified.cpp src/views.cpp src/virtual_memory.cpp src/workers.cpp src/wrapped_memory.cpp)
target_include_directories(gantry_core PUBLIC include)
target_link_libraries(gantry_core PUBLIC gantry_compile)
set_source_files_properties(src/open.cpp PROPERTIES COMPILE_DEFINITIONS
  "GANTRY_VERSION=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH}")

add_library(gantry SHARED $<TARGET_OBJECTS:gantry_core> $<TARGET_OBJECTS:gantry_base> $<TARGET_OBJECTS:gantry_compile>)
add_library(gantry::gantry ALIAS gantry)
# The soname's number rises with each release that changes a public type's layout or an enumerator's value.
set_target_properties(gantry PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_compile_features(gantry PUBLIC cxx_std_20)
target_include_directories(gantry PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/base/include>" "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/shaders/types>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(gantry PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(gantry PRIVATE "LINKER:-Bsymbolic-functions" "LINKER:--build-id")
gantry_limit_exports(gantry "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
foreach(backend IN LISTS GANTRY_BACKENDS)
  add_dependencies(gantry gantry_${backend})
endforeach()

install(TARGETS gantry EXPORT gantry)
install(DIRECTORY include/ "${PROJECT_SOURCE_DIR}/shaders/types/" TYPE INCLUDE)
