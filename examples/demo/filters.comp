#version 450
#extension GL_EXT_buffer_reference : require

// FILTER is defined as blur or edges. Neither has a loop, so that both run without Feature::kernel_loops.

layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Pixels { uint pixels[]; };

layout(push_constant) uniform Parameters {
  Pixels from;
  Pixels to;
  int width;
  int height;
};

uvec4 channels(int x, int y) {
  const uint pixel = from.pixels[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
  return uvec4(pixel) >> uvec4(0, 8, 16, 24) & 255u;
}

uvec4 blurred_row(int x, int y) {
  return channels(x - 2, y) + channels(x + 2, y) + 4 * (channels(x - 1, y) + channels(x + 1, y)) + 6 * channels(x, y);
}

uint blur(int x, int y) {
  const uvec4 sum = blurred_row(x, y - 2) + blurred_row(x, y + 2) +
                    4 * (blurred_row(x, y - 1) + blurred_row(x, y + 1)) + 6 * blurred_row(x, y);
  const uvec4 bytes = (sum + 128) >> 8 << uvec4(0, 8, 16, 24);
  return bytes.r | bytes.g | bytes.b | bytes.a;
}

int brightness(int x, int y) {
  const uvec4 pixel = channels(x, y);
  return int(77 * pixel.r + 150 * pixel.g + 29 * pixel.b) >> 8;
}

uint edges(int x, int y) {
  const int falling = brightness(x + 1, y + 1) - brightness(x - 1, y - 1);
  const int rising = brightness(x + 1, y - 1) - brightness(x - 1, y + 1);
  const int across = falling + rising + 2 * (brightness(x + 1, y) - brightness(x - 1, y));
  const int down = falling - rising + 2 * (brightness(x, y + 1) - brightness(x, y - 1));
  return 0xFF000000u | uint(min(abs(across) + abs(down), 255)) * 0x010101u;
}

void main() {
  const int x = int(gl_GlobalInvocationID.x);
  const int y = int(gl_GlobalInvocationID.y);
  if (x < width && y < height) to.pixels[y * width + x] = FILTER(x, y);
}
