#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(buffer_reference) buffer Link;
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Link {
  Link next;
  uint value;
};

layout(push_constant) uniform Parameters {
  Link first;
  uint steps;
  Words sum;
};

void main() {
  Link link = first;
  uint total = 0;
  for (uint i = 0; i < steps; ++i, link = link.next) total = total * 31 + link.value;
  sum.at[0] = total;
}
