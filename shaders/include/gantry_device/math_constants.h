// Written by shaders/math-constants.
#pragma once

#include <gantry_device/qualifiers.h>

namespace __gantry {

constexpr double log2_of_e = 0x1.71547652b82fep+0;
constexpr double two_over_pi = 0x1.45f306dc9c883p-1;
constexpr double two_thirds_high = 0x1.5555555555555p-1;
constexpr double two_thirds_low = 0x1.5555555555555p-55;
constexpr double half_pi_high = 0x1.921fb54442d18p+0;
constexpr double half_pi_low = 0x1.1a62633145c07p-54;

// All pieces but the last are so short that their product with an integer below 2^20 is exact.
constexpr double ln2_first = 0x1.62e42ff000000p-1;
constexpr double ln2_rest = -0x1.718432a1b0e26p-35;
constexpr double half_pi_first = 0x1.921fb54400000p+0;
constexpr double half_pi_second = 0x1.0b4611a600000p-34;
constexpr double half_pi_third = 0x1.3198a2e000000p-69;
constexpr double half_pi_rest = 0x1.b839a252049c1p-104;

// The integer part of 2/pi, then its fraction, 64 bits at a time.
static __device__ const unsigned long long two_over_pi_bits[] = {
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
};

}  // namespace __gantry
