#include "bench/subject.hpp"

/// This build has no CUDA Toolkit, and so no baselines.
std::unique_ptr<bench::Subject> bench::through_raw_cuda(const gantry::Uuid& /*gpu*/, std::size_t /*transfer_words*/) {
  return nullptr;
}
