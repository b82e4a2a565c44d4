#include "tracers/entry.hpp"

#include "tracers/faults.hpp"
#include "tracing/process_mutex.hpp"

namespace softdev {

std::string simulated_device_name(std::string_view vendor) {
  std::string name = "tracevet simulated " + std::string(vendor) + " device";
  if (!injected_faults().empty()) name.append(" with the fault ").append(injected_faults());
  return name;
}

/// The device calls this through Python, and catches what it throws.
extern "C" [[gnu::visibility("default")]] Tracer* soft_create_tracer(const Runtime* runtime,
                                                                     const char* faults) {
  process_mutex();  // A fork must drain the streams, which report here, before it takes this.
  return &with_faults(create_tracer(*runtime), faults);
}

}  // namespace softdev
