# What describes an installation: the CMake package, pkg-config's file, the licences, and CPack's archives.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/gantry")
write_basic_package_version_file(gantry-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT gantry NAMESPACE gantry:: FILE gantry-targets.cmake DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/gantry-config-version.cmake" cmake/gantry-config.cmake cmake/GantryDeploy.cmake
              cmake/GantryKernels.cmake DESTINATION "${package_dir}")

# From the file's own folder, so that the prefix can move.
file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(CONFIGURE OUTPUT gantry.pc @ONLY CONTENT [=[
libdir=${pcfiledir}/..
includedir=${libdir}/@to_headers@

Name: Gantry
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -lgantry
]=])
install(FILES "${PROJECT_BINARY_DIR}/gantry.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# They lie with the plugins, so that they go wherever those are deployed.
set(licences "${PROJECT_BINARY_DIR}/lib/gantry/licences")
configure_file(LICENSE "${licences}/LICENSE" COPYONLY)
configure_file(NOTICE "${licences}/NOTICE" COPYONLY)
set(linked libxxhash-dev nlohmann-json3-dev libcli11-dev)
if("vulkan" IN_LIST GANTRY_BACKENDS)
  list(APPEND linked libvulkan-dev libvulkan-volk-dev glslang-dev spirv-tools libspirv-cross-c-shared-dev)
endif()
foreach(name IN LISTS linked)
  if(EXISTS "/usr/share/doc/${name}/copyright")
    configure_file("/usr/share/doc/${name}/copyright" "${licences}/${name}" COPYONLY)
  endif()
endforeach()
install(DIRECTORY "${licences}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/gantry")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
install(FILES LICENSE NOTICE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.svg)
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The Gantry project")
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_FILE_NAME "gantry-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "One C++20 API over backends that are chosen at run time, with kernels in CUDA C++.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# These are opened or run on need, so no scan finds them.
set(recommended "")
if("cuda" IN_LIST GANTRY_BACKENDS)
  list(APPEND recommended libzstd1 liblz4-1)
endif()
if("vulkan" IN_LIST GANTRY_BACKENDS)
  list(APPEND recommended libvulkan1 clang-19)
endif()
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
include(CPack)
