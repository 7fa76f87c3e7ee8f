add_library(gantry_compile STATIC build.cpp bundle.cpp disk_cache.cpp format.cpp includes.cpp)
target_link_libraries(gantry_compile PUBLIC gantry_contract)
