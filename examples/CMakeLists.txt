find_path(GANTRY_STB_DIR stb_image_write.h PATH_SUFFIXES stb)
gantry_require(GANTRY_STB_DIR "The examples need stb" libstb-dev)

add_library(gantry_example_image STATIC image/image.cpp image/stb.cpp)
target_include_directories(gantry_example_image PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(gantry_example_image SYSTEM PRIVATE "${GANTRY_STB_DIR}")
set_source_files_properties(image/stb.cpp PROPERTIES COMPILE_OPTIONS -w)

add_executable(gantry-demo demo/main.cpp demo/reference.cpp)
target_link_libraries(gantry-demo PRIVATE gantry::gantry gantry_example_image)
gantry_embed_bundle(gantry-demo demo/filters.cu)

foreach(name IN ITEMS heat rotate)
  add_executable(gantry-${name} ${name}/main.cpp)
  target_link_libraries(gantry-${name} PRIVATE gantry::gantry gantry_example_image)
  gantry_use_command_line(gantry-${name})
  gantry_embed_bundle(gantry-${name} ${name}/${name}.cu)
endforeach()

add_executable(gantry-vector-add vector_add/main.cpp)
target_link_libraries(gantry-vector-add PRIVATE gantry::gantry)
gantry_embed_bundle(gantry-vector-add vector_add/vector_add.cu)

if("cuda" IN_LIST GANTRY_BACKENDS)
  add_library(gantry_softsign MODULE pytorch/operator.cpp)
  target_link_libraries(gantry_softsign PRIVATE gantry::gantry)
  set_target_properties(gantry_softsign PROPERTIES PREFIX "" OUTPUT_NAME softsign
                                                   LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry-examples")
  gantry_embed_bundle(gantry_softsign pytorch/softsign.cu)
  gantry_add_data(gantry_softsign examples pytorch/softsign.py)
endif()
