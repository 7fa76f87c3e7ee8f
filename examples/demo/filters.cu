// A pixel has red in its lowest byte, then green, blue and alpha.

struct Picture {
  const unsigned* pixels;
  int width;
  int height;

  __device__ unsigned at(int x, int y) const {
    return pixels[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
  }

  __device__ int brightness(int x, int y) const {
    const unsigned pixel = at(x, y);
    return (77 * (pixel & 255) + 150 * (pixel >> 8 & 255) + 29 * (pixel >> 16 & 255)) >> 8;
  }
};

__global__ void blur(const unsigned* from, unsigned* to, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  // The weights add up to 256, so two channels' sums fit side by side in one word.
  const Picture picture{from, width, height};
  const unsigned weights[] = {1, 4, 6, 4, 1};
  unsigned even = 0x00800080;
  unsigned odd = 0x00800080;
  for (int row = 0; row < 5; ++row) {
    for (int column = 0; column < 5; ++column) {
      const unsigned pixel = picture.at(x + column - 2, y + row - 2);
      even += weights[row] * weights[column] * (pixel & 0x00FF00FF);
      odd += weights[row] * weights[column] * (pixel >> 8 & 0x00FF00FF);
    }
  }
  to[y * width + x] = (even >> 8 & 0x00FF00FF) | (odd & 0xFF00FF00);
}

__global__ void edges(const unsigned* from, unsigned* to, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  const Picture picture{from, width, height};
  int across = 0;
  int down = 0;
  for (int i = -1; i <= 1; ++i) {
    const int weight = i == 0 ? 2 : 1;
    across += weight * (picture.brightness(x + 1, y + i) - picture.brightness(x - 1, y + i));
    down += weight * (picture.brightness(x + i, y + 1) - picture.brightness(x + i, y - 1));
  }
  to[y * width + x] = 0xFF000000 | min(abs(across) + abs(down), 255) * 0x010101;
}
