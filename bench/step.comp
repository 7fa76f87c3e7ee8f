#version 450
#extension GL_EXT_buffer_reference : require
// step.cu, for raw Vulkan.
layout(local_size_x = 32) in;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Arguments { Words state; uint count; uint factor; uint added; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < count) state.at[i] = state.at[i] * factor + added;
}
