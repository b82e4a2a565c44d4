// What PTI says of itself.

#include <array>
#include <utility>

#include "tracers/pti/metrics.hpp"
#include "tracers/pti/sdk.hpp"

namespace softdev::xpu {
namespace {

/// Those that this stand-in returns.
#define RESULT(name) std::pair(name, static_cast<const char*>(#name))
constexpr std::array result_names{
    RESULT(PTI_SUCCESS),
    RESULT(PTI_STATUS_END_OF_BUFFER),
    RESULT(PTI_ERROR_NOT_IMPLEMENTED),
    RESULT(PTI_ERROR_BAD_ARGUMENT),
    RESULT(PTI_ERROR_NO_CALLBACKS_SET),
    RESULT(PTI_ERROR_EXTERNAL_ID_QUEUE_EMPTY),
    RESULT(PTI_ERROR_NO_GPU_VIEWS_ENABLED),
    RESULT(PTI_ERROR_METRICS_COLLECTION_NOT_ENABLED),
    RESULT(PTI_ERROR_METRICS_COLLECTION_NOT_DISABLED),
    RESULT(PTI_ERROR_METRICS_COLLECTION_ALREADY_ENABLED),
    RESULT(PTI_ERROR_METRICS_BAD_COLLECTION_CONFIGURATION),
    RESULT(PTI_ERROR_METRICS_SCOPE_METRIC_NOT_FOUND),
    RESULT(PTI_ERROR_METRICS_SCOPE_COLLECTION_BUFFER_TOO_SMALL),
    RESULT(PTI_WARN_METRICS_SCOPE_PARTIAL_BUFFER),
};
#undef RESULT

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* ptiResultTypeToString(pti_result result_value) {
  for (const auto& [result, name] : result_names) {
    if (result == result_value) return name;
  }
  return "INVALID";
}

const char* ptiVersionString() { return PTI_VERSION_STRING; }

pti_result ptiViewGPULocalAvailable() {
  driver_has_metrics();  // PTI starts the driver, if nothing else has.
  return PTI_SUCCESS;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::xpu
