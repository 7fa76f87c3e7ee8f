add_executable(gantry_cli info.cpp main.cpp)
target_include_directories(gantry_cli PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(gantry_cli PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(gantry_cli PRIVATE gantry::gantry)
gantry_use_command_line(gantry_cli)

file(RELATIVE_PATH to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(gantry_cli PROPERTIES OUTPUT_NAME gantry INSTALL_RPATH "$ORIGIN/${to_library}")
install(TARGETS gantry_cli)
