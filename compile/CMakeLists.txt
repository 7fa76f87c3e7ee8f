add_library(gantry_compile STATIC build.cpp bundle.cpp cubin_tables.cpp disk_cache.cpp fatbin.cpp format.cpp
            host_code.cpp includes.cpp integrity.cpp lints.cpp local_memory.cpp offload_bundle.cpp outline.cpp
            preludes.cpp survey.cpp)
target_link_libraries(gantry_compile PUBLIC gantry_contract)
