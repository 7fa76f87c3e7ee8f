# What all of Gantry's targets share. The build tree is laid out as an installed one, so that the library finds its
# plugins, and the programs their data, in the same way in both.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(GANTRY_DATA_DIR "${PROJECT_BINARY_DIR}/share/gantry")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wnon-virtual-dtor
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(GANTRY_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# Exports only what a version script lists. Hidden visibility alone would leak the standard library's templates and
# the static libraries that are linked in.
function(gantry_limit_exports target script)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}" "LINKER:-z,nodelete")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()

# gantry_add_plugin(NAME FOLDER SOURCES...) makes the target gantry_NAME, built as FOLDER/gantry-NAME.so.
function(gantry_add_plugin name folder)
  add_library(gantry_${name} MODULE ${ARGN})
  set_target_properties(gantry_${name} PROPERTIES PREFIX "" OUTPUT_NAME gantry-${name}
                                                  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  target_link_libraries(gantry_${name} PRIVATE gantry_contract)
  # What a plugin puts in the cache is keyed by this.
  target_link_options(gantry_${name} PRIVATE "LINKER:--build-id")
  gantry_limit_exports(gantry_${name} "${PROJECT_SOURCE_DIR}/backends/contract/exports.map")
endfunction()

# gantry_add_backend(NAME SOURCES...) makes a plugin that is installed, and is built whenever the library is.
function(gantry_add_backend name)
  gantry_add_plugin(${name} lib/gantry ${ARGN})
  set_property(GLOBAL APPEND PROPERTY GANTRY_PLUGINS gantry_${name})
  install(TARGETS gantry_${name} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gantry")
endfunction()

# gantry_add_data(TARGET FOLDER FILES...) copies files that the target reads at run time to share/gantry/FOLDER.
function(gantry_add_data target folder)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    set(copy "${GANTRY_DATA_DIR}/${folder}/${name}")
    add_custom_command(OUTPUT "${copy}" DEPENDS "${file}" VERBATIM
                       COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${file}" "${copy}")
    target_sources(${target} PRIVATE "${copy}")
  endforeach()
endfunction()

# gantry_add_compiled_data(TARGET OUTPUT SOURCE COMMAND...) runs `COMMAND SOURCE -o share/gantry/OUTPUT`.
function(gantry_add_compiled_data target output source)
  set(path "${GANTRY_DATA_DIR}/${output}")
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${path}" DEPENDS "${source}" VERBATIM
                     COMMAND ${ARGN} "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${path}")
  # An object file would otherwise be linked into the target.
  set_source_files_properties("${path}" PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(${target} PRIVATE "${path}")
endfunction()

# gantry_target_kernels(OPTIONS SOURCE) adds GANTRY_ARCHITECTURES to the options of gantry_add_kernels in that variable,
# for one of the project's own files. AMD's code runs on one kind of GPU only, so there is none unless one is named.
# The file is noted, so that a test can compile it for AMD all the same.
function(gantry_target_kernels variable source)
  set(options ${${variable}})
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  get_property(files GLOBAL PROPERTY GANTRY_PORTABLE_FILES)
  list(LENGTH files index)
  set_property(GLOBAL APPEND PROPERTY GANTRY_PORTABLE_FILES "${source}")
  set_property(GLOBAL PROPERTY GANTRY_PORTABLE_OPTIONS_${index} ${options})

  set(architectures ${GANTRY_ARCHITECTURES})
  if(ARCHITECTURES IN_LIST options)
    list(FILTER architectures INCLUDE REGEX "^gfx")
  endif()
  set(backends ${GANTRY_BACKENDS})
  if(NOT architectures MATCHES gfx AND NOT backends STREQUAL hip)
    list(REMOVE_ITEM backends hip)
  endif()
  set(${variable} ${options} ARCHITECTURES ${architectures} BACKENDS ${backends} PARENT_SCOPE)
endfunction()

# gantry_embed_bundle(TARGET SOURCE [options of gantry_add_kernels]) is that function for one of the project's own files.
function(gantry_embed_bundle target source)
  set(options ${ARGN})
  gantry_target_kernels(options "${source}")
  gantry_add_kernels(${target} FILES "${source}" ${options})
endfunction()

# gantry_add_bundle(TARGET OUTPUT SOURCE [options of gantry_add_kernels]) compiles SOURCE to share/gantry/OUTPUT, whose
# extension gives the format. The kernels of tests and benchmarks do on purpose what the lints warn of.
function(gantry_add_bundle target output source)
  set(options ${ARGN} ALLOW double_precision local_memory register_spills unknown_stack)
  if(output MATCHES "gantry$" AND NOT BACKENDS IN_LIST options)
    gantry_target_kernels(options "${source}")
  endif()
  set(path "${GANTRY_DATA_DIR}/${output}")
  _gantry_compile("${path}" "${source}" ${options})
  # A target of its own, so that TARGET may be of another directory.
  string(MAKE_C_IDENTIFIER "data_${output}" maker)
  add_custom_target(${maker} DEPENDS "${path}")
  add_dependencies(${target} ${maker})
endfunction()

# Stops the configure step unless `found` is true, and names the package to install.
function(gantry_require found what package)
  if(NOT ${found})
    message(FATAL_ERROR "${what}; on Debian or Ubuntu: apt-get install ${package}")
  endif()
endfunction()

# Links the libraries that a program's command line and JSON output need.
function(gantry_use_command_line target)
  find_package(CLI11 CONFIG QUIET)
  find_package(nlohmann_json CONFIG QUIET)
  gantry_require(CLI11_FOUND "${target} needs CLI11" libcli11-dev)
  gantry_require(nlohmann_json_FOUND "${target} needs nlohmann_json" nlohmann-json3-dev)
  target_link_libraries(${target} PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
endfunction()
