// The two ends of a dependent launch.

struct Baton {
  int second_has_started;
  int first_saw_it;
  int result;
  int result_as_seen;
};

// Looks for the second kernel that many times.
__global__ void first(volatile Baton* baton, int patience) {
  cudaTriggerProgrammaticLaunchCompletion();
#if __CUDA_ARCH__ >= 900
  for (int i = 0; i < patience && baton->second_has_started == 0; ++i) __nanosleep(10000);
  for (int i = 0; i < 100; ++i) __nanosleep(10000);
#endif
  baton->first_saw_it = baton->second_has_started;
  baton->result = patience;
}

__global__ void second(volatile Baton* baton) {
  baton->second_has_started = 1;
  cudaGridDependencySynchronize();
  baton->result_as_seen = baton->result;
}
