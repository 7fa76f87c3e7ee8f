# Compiles kernels while a project builds. This file is part of the installed package; docs/compiling.md is its manual.

# _gantry_compile(OUTPUT SOURCE [options of gantry_add_kernels]) adds the rule that makes one file.
function(_gantry_compile output source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "FAST_MATH;LINE_INFO;STRICT" ""
                        "BACKENDS;ARCHITECTURES;DEFINES;INCLUDE_DIRECTORIES;INSTANTIATE")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Unknown arguments for the kernels of ${source}: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT TARGET gantry::cli)
    message(FATAL_ERROR "Compiling ${source} needs the gantry command; configure Gantry with -DGANTRY_BUILD_TOOLS=ON")
  endif()
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  set(options "")
  set(lists BACKENDS ARCHITECTURES DEFINES INCLUDE_DIRECTORIES INSTANTIATE)
  set(flags --backend= --architecture= --define= --include-path= --instantiate=)
  foreach(list flag IN ZIP_LISTS lists flags)
    foreach(value IN LISTS arg_${list})
      if(value MATCHES "^\\$<")
        # It may give no value, or several.
        list(APPEND options "$<$<NOT:$<STREQUAL:${value},>>:${flag}$<JOIN:${value},$<SEMICOLON>${flag}>>")
        continue()
      elseif(list STREQUAL "INCLUDE_DIRECTORIES")
        cmake_path(ABSOLUTE_PATH value NORMALIZE)
      endif()
      list(APPEND options "${flag}${value}")
    endforeach()
  endforeach()
  foreach(flag IN ITEMS FAST_MATH LINE_INFO STRICT)
    if(arg_${flag})
      string(TOLOWER "--${flag}" flag)
      string(REPLACE _ - flag "${flag}")
      list(APPEND options ${flag})
    endif()
  endforeach()

  # The command's file does not change when the library or a plugin does.
  get_property(plugins GLOBAL PROPERTY GANTRY_PLUGINS)
  get_property(launcher GLOBAL PROPERTY GANTRY_COMPILE_LAUNCHER)
  cmake_path(GET output PARENT_PATH folder)
  cmake_path(GET output FILENAME name)
  string(MD5 unique "${output}")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/gantry-${unique}.d")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" gantry::cli gantry::gantry ${plugins} DEPFILE "${depfile}"
                     COMMAND ${launcher} "$<TARGET_FILE:gantry::cli>" compile "${source}" -o "${output}"
                             --depfile "${depfile}" ${options}
                     COMMENT "Compiling kernels ${name}" VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

# gantry_add_kernels(TARGET FILES FILE... [NAMESPACE NAME] [BACKENDS ...] [ARCHITECTURES ...] [DEFINES ...]
#                    [INCLUDE_DIRECTORIES ...] [INSTANTIATE ...] [FAST_MATH] [LINE_INFO] [STRICT])
# Embeds a bundle of each file. For saxpy.cu, the target's sources include "saxpy.gantry.hpp" and load kernels::saxpy().
function(gantry_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FAST_MATH;LINE_INFO;STRICT" NAMESPACE
                        "FILES;BACKENDS;ARCHITECTURES;DEFINES;INCLUDE_DIRECTORIES;INSTANTIATE")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_FILES)
    message(FATAL_ERROR "Use gantry_add_kernels(${target} FILES FILE... [OPTIONS]), not: ${ARGN}")
  endif()
  if(NOT arg_NAMESPACE)
    set(arg_NAMESPACE kernels)
  endif()
  set(options "")
  foreach(list IN ITEMS BACKENDS ARCHITECTURES DEFINES INCLUDE_DIRECTORIES INSTANTIATE)
    list(APPEND options ${list} ${arg_${list}})
  endforeach()
  foreach(flag IN ITEMS FAST_MATH LINE_INFO STRICT)
    if(arg_${flag})
      list(APPEND options ${flag})
    endif()
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/gantry-kernels/${target}")
  foreach(file IN LISTS arg_FILES)
    cmake_path(GET file STEM LAST_ONLY stem)
    string(MAKE_C_IDENTIFIER "${stem}" name)
    get_property(taken TARGET ${target} PROPERTY GANTRY_KERNEL_NAMES)
    if(name IN_LIST taken)
      message(FATAL_ERROR "${target} has two kernel files called ${name}; rename ${file}")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY GANTRY_KERNEL_NAMES ${name})
    set(bundle "${folder}/${name}.gantry")
    _gantry_compile("${bundle}" "${file}" ${options})

    # The assembler reads the bundle in at no cost, where a compiler would take minutes over a large array.
    string(MD5 unique "${bundle}")
    set(label "gantry_bundle_${unique}")
    string(REPLACE "\\" "\\\\" quoted "${bundle}")
    string(REPLACE "\"" "\\\"" quoted "${quoted}")
    file(CONFIGURE OUTPUT "${bundle}.hpp" @ONLY CONTENT [=[
// Made by gantry_add_kernels.
#pragma once

#include <cstddef>
#include <span>

extern "C" [[gnu::visibility("hidden")]] const std::byte @label@[];
extern "C" [[gnu::visibility("hidden")]] const unsigned @label@_size;

// Another target in the program may have a file of the same name, and the linker would keep one function for both.
namespace @arg_NAMESPACE@::inline unique_@unique@ {

/// A bundle, for `Device::load_module` and `gantry::Requirements`.
inline std::span<const std::byte> @name@() noexcept { return {@label@, @label@_size}; }

}  // namespace @arg_NAMESPACE@::inline unique_@unique@
]=])
    file(CONFIGURE OUTPUT "${bundle}.in" @ONLY CONTENT [=[
// Made by gantry_add_kernels. The digest tells a compiler cache when the bundle has changed.
extern const char @label@_digest[] = "${digest}";
asm(R"bundle(
  .pushsection .rodata
  .globl @label@, @label@_size
  .hidden @label@, @label@_size
@label@:
  .incbin "@quoted@"
.L@label@_end:
  .balign 4
@label@_size:
  .long .L@label@_end - @label@
  .popsection
)bundle");
]=])
    file(CONFIGURE OUTPUT "${folder}/embed.cmake" @ONLY CONTENT [=[
file(SHA256 "${bundle}" digest)
file(READ "${bundle}.in" text)
string(REPLACE "\${digest}" "${digest}" text "${text}")
file(WRITE "${bundle}.cpp" "${text}")
]=])
    add_custom_command(OUTPUT "${bundle}.cpp" DEPENDS "${bundle}" "${bundle}.in" "${folder}/embed.cmake" VERBATIM
                       COMMAND "${CMAKE_COMMAND}" "-Dbundle=${bundle}" -P "${folder}/embed.cmake"
                       COMMENT "Embedding kernels ${name}.gantry")
    # Link-time optimisation does not see the symbols of assembly.
    set_source_files_properties("${bundle}.cpp" TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS -fno-lto
                                GENERATED ON SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
    target_sources(${target} PRIVATE "${bundle}.cpp")
    # A rule is known only to the targets of its own directory.
    get_property(home TARGET ${target} PROPERTY BINARY_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
      add_custom_target(${target}_${name}_kernels DEPENDS "${bundle}.cpp")
      add_dependencies(${target} ${target}_${name}_kernels)
    endif()
  endforeach()
  target_include_directories(${target} PRIVATE "${folder}")
  target_compile_features(${target} PRIVATE cxx_std_20)
endfunction()
