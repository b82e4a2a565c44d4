#pragma once

// The files beside this one are compiled into every tracer, and each folder here is one tracer.

#include <string>
#include <string_view>

#include "tracing/tracer.hpp"

namespace softdev {

/// Each tracer's folder defines this. It is called before any use, and the tracer is never
/// destroyed.
Tracer& create_tracer(const Runtime& runtime);

/// The name that a stand-in gives its devices, so that a trace says that it is simulated and names
/// any injected fault: "tracevet simulated CUDA device".
std::string simulated_device_name(std::string_view vendor);

}  // namespace softdev
