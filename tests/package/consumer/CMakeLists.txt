cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE gantry::gantry)

# The test writes factor.h there.
add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE gantry::gantry)
gantry_add_kernels(embedded FILES scale.cu NAMESPACE mine INSTANTIATE "scale<int, 100>" DEFINES "OFFSET=(5 + 5)"
                   INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/../my headers" ARCHITECTURES compute_75)
