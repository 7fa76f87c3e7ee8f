find_path(GANTRY_XXHASH_DIR xxhash.h)
gantry_require(GANTRY_XXHASH_DIR "Gantry needs the header of xxHash" libxxhash-dev)

add_library(gantry_base STATIC error.cpp hash.cpp properties.cpp text.cpp os/file.cpp os/offer.cpp os/process.cpp
            os/processors.cpp os/shared_library.cpp os/shared_memory.cpp os/system.cpp)
# Private headers are included by their path from the root, which makes each dependency between folders plain to see.
target_include_directories(gantry_base PUBLIC include "${PROJECT_SOURCE_DIR}")
target_include_directories(gantry_base SYSTEM PRIVATE "${GANTRY_XXHASH_DIR}")
target_link_libraries(gantry_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
install(DIRECTORY include/ TYPE INCLUDE)
