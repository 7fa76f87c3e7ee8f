#version 450
#extension GL_EXT_buffer_reference : require

// Steps a generator as often as it is told, in a way that no compiler can shorten. The Vulkan backend compares the
// result with the host's, to catch a driver that ends long loops early.

layout(local_size_x = 1) in;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };

layout(push_constant) uniform Parameters {
  Word result;
  uint steps;
};

void main() {
  uint state = 1;
  for (uint i = 0; i < steps; ++i) state = (state ^ (state >> 15)) * 2654435761u + i;
  result.value = state;
}
