#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "common.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Doubles { double at[]; };

struct Pair {
  double wide;
  int narrow;
};

layout(push_constant) uniform Parameters {
  int a;
  double b;
  uint c;
  int64_t d;
  float e;
  Pair f;
  uint g;
  uint64_t absent;
  Doubles results;
};

void main() {
  results.at[0] = a;
  results.at[1] = b;
  results.at[2] = c;
  results.at[3] = double(d);
  results.at[4] = e;
  results.at[5] = f.wide;
  results.at[6] = f.narrow;
  results.at[7] = g;
  results.at[8] = absent == 0 ? 1 : 0;
}
