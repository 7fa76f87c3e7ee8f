# Copies of the product with one safeguard taken out of the source, to show that the model test notices.

# Sets `sources` to the objects of `target`, with those of `file` replaced by a copy in which `from` is `to`.
function(mutate target file from to)
  file(READ "${PROJECT_SOURCE_DIR}/${file}" text)
  string(FIND "${text}" "${from}" at)
  if(at EQUAL -1)
    message(FATAL_ERROR "${file} no longer has the text that this mutant replaces: ${from}")
  endif()
  string(REPLACE "${from}" "${to}" text "${text}")
  cmake_path(GET file FILENAME name)
  file(GENERATE OUTPUT "${name}" CONTENT "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}")
  set(sources "${CMAKE_CURRENT_BINARY_DIR}/${name}" "$<FILTER:$<TARGET_OBJECTS:${target}>,EXCLUDE,/${name}>" PARENT_SCOPE)
endfunction()

# Memory is free for all as soon as it is released.
mutate(gantry_core api/src/ledger.cpp "if (busy_.empty()) {" "if (true) {")
add_library(gantry_without_deferral SHARED ${sources} $<TARGET_OBJECTS:gantry_base> $<TARGET_OBJECTS:gantry_compile>)
target_include_directories(gantry_without_deferral PRIVATE $<TARGET_PROPERTY:gantry_core,INCLUDE_DIRECTORIES>)
target_link_libraries(gantry_without_deferral PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(gantry_without_deferral PROPERTIES OUTPUT_NAME gantry SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry-tests/without-deferral")

if("vulkan" IN_LIST GANTRY_BACKENDS)
  mutate(gantry_vulkan_objects vulkan/encoder.cpp "vk_.vkCmdPipelineBarrier(buffer_, from."
         "if (to.stages == Stages::host().stages) vk_.vkCmdPipelineBarrier(buffer_, from.")
  gantry_add_plugin(unbarriered lib/gantry-tests/without-barriers ${sources})
  target_include_directories(gantry_unbarriered SYSTEM PRIVATE "${GANTRY_VULKAN_INCLUDE_DIR}" "${GANTRY_VOLK_DIR}")
  target_link_libraries(gantry_unbarriered PRIVATE $<TARGET_PROPERTY:gantry_vulkan_objects,INTERFACE_LINK_LIBRARIES>)
endif()

configure_file(run-mutants "${GANTRY_DATA_DIR}/tests/run-mutants" COPYONLY)
