gantry_add_bundle(gantry-conformance tests/kernels.gantry kernels.cu)
if("vulkan" IN_LIST GANTRY_BACKENDS)
  gantry_add_bundle(gantry-conformance tests/formats.clang.ptx formats.cu BACKENDS vulkan)
endif()
