#include "suite/remarks.hpp"

#include <map>

#include <fmt/format.h>

namespace tracevet::suite {
namespace {

using model::Severity;

constexpr std::string_view idle_message =
    "nothing was tested, as every scenario is unsupported or skipped; see their reasons";

/// A profile with no signs of its own is silently of no use to the rules.
void remark_on_profiles(model::RunReport& report) {
  std::map<std::string, std::string> read_as;
  for (const model::Result& result : report.results) {
    for (const model::TraceReport& trace : result.outcome.traces) {
      // A trace that shows no device is the host's, whatever recorded it.
      if (trace.backend != result.backend && trace.backend != "cpu" && result.backend != "cpu")
        read_as[result.backend] = trace.backend;
    }
  }
  for (const auto& [backend, profile] : read_as) {
    report.notices.push_back(
        {Severity::warning,
         fmt::format(
             "traces of {} were read with the {} profile; give its own the [signs] that they show",
             backend, profile)});
  }
}

}  // namespace

void add_remarks(model::RunReport& report, Idleness idleness) {
  const auto was_tested = [](const model::Result& result) { return result.outcome.was_tested(); };
  if (std::ranges::none_of(report.results, was_tested)) {
    const bool is_error = idleness == Idleness::error;
    report.notices.push_back(
        {is_error ? Severity::error : Severity::warning, std::string(idle_message), is_error});
  } else if (!report.fault.empty() && std::ranges::none_of(report.results, &model::Result::fails)) {
    report.notices.push_back(
        {Severity::warning,
         fmt::format("none of these scenarios was failed by the fault {}", report.fault)});
  }
  remark_on_profiles(report);
}

}  // namespace tracevet::suite
