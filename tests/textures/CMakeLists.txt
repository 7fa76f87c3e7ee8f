target_sources(gantry-conformance PRIVATE copy_test.cpp lifetime_test.cpp reference.cpp refusal_test.cpp
               sampling_test.cpp surface_test.cpp)
gantry_add_bundle(gantry-conformance tests/textures.gantry textures.cu)
