add_library(gantry_compile STATIC format.cpp)
target_link_libraries(gantry_compile PUBLIC gantry_contract)
