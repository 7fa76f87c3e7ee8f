add_library(gantry_base STATIC error.cpp properties.cpp text.cpp os/shared_library.cpp os/system.cpp)
# Private headers are included by their path from the root, which makes each dependency between folders plain to see.
target_include_directories(gantry_base PUBLIC include "${PROJECT_SOURCE_DIR}")
target_link_libraries(gantry_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
install(DIRECTORY include/ TYPE INCLUDE)
