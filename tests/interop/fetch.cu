__global__ void fetch(cudaTextureObject_t texture, unsigned* total) { *total += tex1Dfetch<unsigned>(texture, 0); }
