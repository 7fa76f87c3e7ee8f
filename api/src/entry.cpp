#include "api/src/entry.hpp"

namespace gantry::detail {

void refuse_during_exit() {
  fail(ErrorCode::invalid_state,
       "the process is exiting and the device has stopped; a static object made before the device was opened may "
       "destroy Gantry's objects, but not use them");
}

void refuse_call() {
  if (phase == Phase::forked) {
    fail(ErrorCode::invalid_state,
         "this process is a fork of one that had started Gantry, and GPU drivers do not survive fork; "
         "fork before the first Gantry call, or exec in the child");
  }
  if (phase == Phase::exiting) refuse_during_exit();
  fail(ErrorCode::invalid_state,
       "a host callback or a deferred clean-up may destroy Gantry's objects, but not use them; hand this call to "
       "another thread");
}

}  // namespace gantry::detail
