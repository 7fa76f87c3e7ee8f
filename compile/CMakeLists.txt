add_library(gantry_compile STATIC disk_cache.cpp format.cpp)
target_link_libraries(gantry_compile PUBLIC gantry_contract)
