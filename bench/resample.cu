// Turns and enlarges a square image about its corner. The texture wraps round.
__global__ void resample(unsigned char* out, int side, cudaTextureObject_t texture, float cosine, float sine) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const float4 colour = tex2D<float4>(texture, cosine * x - sine * y, sine * x + cosine * y);
  const auto byte = [](float channel) { return static_cast<unsigned char>(__float2uint_rn(255 * channel)); };
  reinterpret_cast<uchar4*>(out)[y * side + x] = {byte(colour.x), byte(colour.y), byte(colour.z), byte(colour.w)};
}
