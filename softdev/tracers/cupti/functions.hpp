#pragma once

// The CUDA calls that PyTorch would make where it calls the software device.

#include <optional>

#include "tracers/cupti/interface.hpp"
#include "tracing/record.hpp"

namespace softdev {

Function function_of(Api api);

/// PyTorch surrounds a call with queries, most of which Kineto is meant to leave out. To
/// block, it follows a copy with a wait for the stream.
std::optional<Function> query_before(Api api);
std::optional<Function> query_after(Api api);
/// Whether it is one of those that no trace should show.
bool is_noise(const Function& query);

}  // namespace softdev
