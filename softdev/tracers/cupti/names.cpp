// CUPTI's names for things. The real library cannot be asked: with no driver, that of CUDA 13.2
// overflows its stack.

#include <cstdint>
#include <optional>

#include "tracers/cupti/functions.hpp"

using namespace softdev;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*)
extern "C" {

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  *text = result == CUPTI_SUCCESS ? "CUPTI_SUCCESS" : "an error of the simulated CUPTI";
  return CUPTI_SUCCESS;
}

/// Knows the functions that the stand-in reports.
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  for (int index = 0; index <= static_cast<int>(Api::end_capture); ++index) {
    const auto api = static_cast<Api>(index);
    for (const auto& each :
         {std::optional(function_of(api)), query_before(api), query_after(api)}) {
      if (!each || each->domain != domain || each->id != id) continue;
      *name = each->callback_name;
      return CUPTI_SUCCESS;
    }
  }
  return CUPTI_ERROR_INVALID_PARAMETER;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-*)
