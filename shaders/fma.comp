#version 450
#extension GL_EXT_buffer_reference : require

// Gives what rounding takes from the square of a number, which is 0 on a driver whose fma rounds twice.

layout(local_size_x = 1) in;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { float value; };

layout(push_constant) uniform Parameters {
  Word result;
  uint number;
};

void main() {
  precise float square = float(number) * float(number);
  precise float lost = fma(float(number), float(number), -square);
  result.value = lost;
}
