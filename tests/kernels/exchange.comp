#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 1000) const uint shared_bytes = 4;

shared uint fixed_words[64];
shared uint tile[shared_bytes / 4];

layout(push_constant) uniform Parameters {
  Words results;
  uint words;
};

void main() {
  const uint stretch = words / 64;
  const uint mine = gl_LocalInvocationID.x;
  const uint other = 63 - mine;
  fixed_words[mine] = 1000000 * mine;
  tile[mine * stretch] = 1000 * mine;
  tile[mine * stretch + stretch - 1] = mine;
  barrier();
  results.at[mine] = fixed_words[other] + tile[other * stretch] + tile[other * stretch + stretch - 1];
}
