#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(push_constant) uniform Parameters {
  Words to;
  Words from;
  uint count;
  uint salt;
};

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < count) to.at[i] = to.at[i] * 33 + from.at[count - 1 - i] + salt;
}
