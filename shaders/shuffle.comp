#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_shuffle : require

// Counts the threads that get the right value from the lane opposite, to catch a driver whose subgroups are narrower
// than it says.

layout(local_size_x = 128) in;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };

layout(push_constant) uniform Parameters {
  Word result;
  uint last_lane;
};

void main() {
  const uint lane = gl_SubgroupInvocationID;
  if (subgroupShuffleXor(lane, last_lane) == last_lane - lane) atomicAdd(result.value, 1);
}
