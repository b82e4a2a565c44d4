#include "suite/remarks.hpp"

#include <map>

#include "util/error.hpp"

namespace tracevet::suite {
namespace {

using model::Severity;
using model::Status;

constexpr std::string_view idle_message =
    "nothing was tested, as every scenario is unsupported or skipped; see their reasons";

bool is_idle(const model::Result& result) {
  return result.status == Status::unsupported || result.status == Status::skip;
}

/// A profile with no signs of its own is silently of no use to the rules.
void remark_on_profiles(model::RunReport& report) {
  std::map<std::string, std::string> read_as;
  for (const model::Result& result : report.results) {
    for (const model::TraceReport& trace : result.traces) {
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
  if (std::ranges::all_of(report.results, is_idle)) {
    report.notices.push_back({idleness == Idleness::error ? Severity::error : Severity::warning,
                              std::string(idle_message)});
  } else if (!report.fault.empty() && std::ranges::none_of(report.results, &model::Result::fails)) {
    report.notices.push_back(
        {Severity::warning,
         fmt::format("none of these scenarios was failed by the fault {}", report.fault)});
  }
  remark_on_profiles(report);
}

void require_a_test(const model::RunReport& report) {
  // A comparison leaves out the results that are the same on both sides.
  if (report.comparison ? report.comparison->compared == 0
                        : std::ranges::all_of(report.results, is_idle))
    throw util::Error("{}", idle_message);
}

}  // namespace tracevet::suite
