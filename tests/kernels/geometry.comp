#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(push_constant) uniform Parameters {
  Words records;
  uint width;
  uint height;
  uint depth;
};

void store(uint index, uvec3 value) {
  records.at[3 * index] = value.x;
  records.at[3 * index + 1] = value.y;
  records.at[3 * index + 2] = value.z;
}

void main() {
  // Built-in variables are read both whole and by component.
  const uvec3 at = uvec3(gl_GlobalInvocationID.x, gl_GlobalInvocationID.yz);
  if (any(greaterThanEqual(at, uvec3(width, height, depth)))) return;
  const uint record = 4 * ((at.z * height + at.y) * width + at.x);
  store(record, gl_LocalInvocationID);
  store(record + 1, gl_WorkGroupID);
  store(record + 2, gl_WorkGroupSize);
  store(record + 3, uvec3(gl_NumWorkGroups.x, gl_NumWorkGroups.y, gl_NumWorkGroups.z));
}
