// CUPTI as a user without the permission finds it. What is not here comes from the real one, which it links.

#include <cupti_pcsampling.h>
#include <cupti_profiler_target.h>

#include <gantry/export.hpp>

extern "C" {
GANTRY_API CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params* /*pParams*/) {
  return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
}

GANTRY_API CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams* /*pParams*/) {
  return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
}
}
