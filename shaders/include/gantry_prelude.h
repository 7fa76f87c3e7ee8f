// What CUDA C++ has without any include. Clang reads this before each kernel file, so it includes no standard header.
#pragma once

#include <gantry_device/address_spaces.h>
#include <gantry_device/atomics.h>
#include <gantry_device/builtin_variables.h>
#include <gantry_device/cached_accesses.h>
#include <gantry_device/casts.h>
#include <gantry_device/execution.h>
#include <gantry_device/integer.h>
#include <gantry_device/math.h>
#include <gantry_device/math_further.h>
#include <gantry_device/ordered_atomics.h>
#include <gantry_device/packed_integers.h>
#include <gantry_device/printing.h>
#include <gantry_device/qualifiers.h>
#include <gantry_device/textures.h>
#include <gantry_device/vector_types.h>
#include <gantry_device/warp.h>
