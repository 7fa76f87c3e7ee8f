#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

/// A libamdhip64 with two devices, a gfx90a and a gfx1100. It does copies and fills at once, and runs no kernel. Like
/// ROCm's, its events point to their streams.
namespace fake {

/// The launches, records, waits, hints and questions of occupancy since the last call, such as "launch saxpy 4x256 on
/// device 1".
std::vector<std::string> take_calls();

/// Whether its streams say that they have work.
void set_busy(bool busy);

std::ptrdiff_t live_streams();
bool is_destroyed(const ihipStream_t* stream);

/// Sees the arguments of each launch.
void on_launch(std::function<void(void**)> look);

}  // namespace fake
