#version 450
#extension GL_EXT_buffer_reference : require

// One step of a chain. The result is right only if every launch saw the one before it.

layout(local_size_x_id = 0) in;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };

layout(push_constant) uniform Parameters {
  Words state;
  uint count;
  uint factor;
  uint added;
};

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < count) state.at[i] = state.at[i] * factor + added;
}
