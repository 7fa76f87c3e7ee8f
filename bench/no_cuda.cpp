#include "bench/subject.hpp"

/// This build has no nvcc that works, and so no baselines of CUDA.
std::unique_ptr<bench::Subject> bench::through_raw_cuda(const gantry::Uuid& /*gpu*/, Launches /*launches*/) {
  return nullptr;
}
