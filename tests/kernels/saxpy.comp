#version 450
#extension GL_EXT_buffer_reference : require

layout(local_size_x_id = 0) in;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Floats { float at[]; };

layout(push_constant) uniform Parameters {
  int n;
  float a;
  Floats x;
  Floats y;
};

void main() {
  const int i = int(gl_GlobalInvocationID.x);
  if (i < n) y.at[i] = a * x.at[i] + y.at[i];
}
