// The two ends of a dependent launch. Code for any other GPU is never launched early, so there they have nothing to do.
// A template gives way to the toolkit's own definition.
#pragma once

template <class = void>
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class = void>
__device__ inline void cudaGridDependencySynchronize() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
