add_executable(gantry_cli bench.cpp compile.cpp info.cpp main.cpp profile.cpp)
add_executable(gantry::cli ALIAS gantry_cli)
target_include_directories(gantry_cli PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(gantry_cli PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(gantry_cli PRIVATE gantry::gantry)
gantry_use_command_line(gantry_cli)

file(RELATIVE_PATH to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_source_files_properties(bench.cpp PROPERTIES COMPILE_DEFINITIONS GANTRY_PATH_TO_LIBRARY="${to_library}")
# One path serves both trees. Otherwise CMake pads the build tree's with an empty entry, which means the working directory.
set_target_properties(gantry_cli PROPERTIES OUTPUT_NAME gantry EXPORT_NAME cli BUILD_WITH_INSTALL_RPATH ON
                                            INSTALL_RPATH "$ORIGIN/${to_library};$ORIGIN/../lib")
install(TARGETS gantry_cli EXPORT gantry)
