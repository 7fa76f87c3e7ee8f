// One explicit step of the heat equation on a square plate. Its edges are insulated, so it keeps its heat.
__global__ void diffuse(const float* from, float* to, int side, float rate) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side) return;
  const auto at = [&](int column, int row) {
    return from[min(max(row, 0), side - 1) * side + min(max(column, 0), side - 1)];
  };
  const float here = at(x, y);
  to[y * side + x] = here + rate * (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1) - 4 * here);
}
