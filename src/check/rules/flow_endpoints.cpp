#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
A flow event does not name its slice. Viewers attach it to whatever lies at its pid, tid and time, so
an end that is elsewhere points at the wrong event. A finish with no work left to sit on shows that one
kernel of a graph launch was lost.

Only launches that have work are judged. A start that has a binding point, or a finish that lacks
`"bp": "e"`, warns.
)";

std::string describe_miss(const Violation& violation) {
  const auto& [flow, slice] = violation;
  const std::string_view end = flow.phase() == 's' ? "start" : "finish";
  if (flow.row_id() != slice.row_id()) {
    return fmt::format("the {} for {} is on row {}/{}, not {}/{}", end, describe(slice),
                       flow.row().pid, flow.row().tid, slice.row().pid, slice.row().tid);
  }
  return fmt::format("the {} for {} is {} from it", end, describe(slice),
                     util::format_duration(std::abs(flow.start() - slice.start())));
}

std::string describe_binding(const Violation& violation) {
  return fmt::format(
      "{}: {}", describe(violation.other),
      violation.event.phase() == 's' ? "the start has a \"bp\"" : R"(the finish lacks "bp": "e")");
}

constexpr Code misplaced{"misplaced",
                         error,
                         "an end is not at its slice's row and time",
                         "{share:flow end} did not sit on the slice that they belong to",
                         "viewers draw these arrows wrongly or not at all; times are unaffected",
                         describe_miss};
constexpr Code stray_finish{
    "stray-finish", error, "a finish has no work to sit on",
    "{share:flow end} pointed at work that is not there",
    "a kernel of a launch that ran several was probably lost; the others are unaffected"};
constexpr Code misbound{"wrong-binding",
                        warning,
                        "an end has the wrong binding point",
                        "{share:flow end} had the wrong binding point",
                        "viewers may attach the arrow to the next slice; times are unaffected",
                        describe_binding};

void check(const Trace& trace, Audit& audit) {
  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  const auto check_end = [&](Event slice) {
    const Event flow = slice.flow();
    if (!flow || slice.start() == 0 || flow.start() == 0) return;
    audit.add_checked();
    if (flow.row_id() != slice.row_id() || std::abs(flow.start() - slice.start()) > slack)
      audit.flag(misplaced, flow, slice);
    const bool is_bound = flow.phase() == 's' ? !flow.has(trace::Field::binding)
                                              : flow.is_valid(trace::Field::binding);
    if (!is_bound) audit.flag(misbound, flow, slice);
  };
  for (const Event call : trace.calls()) {
    if (!call.has_work()) continue;
    check_end(call);
    for (const Event work : call.work()) check_end(work);
  }
  for (const Event finish : trace.stray_finishes()) audit.flag(stray_finish, finish);
  audit.add_checked(trace.stray_finishes().size());
}

}  // namespace

Rule flow_endpoints() {
  return {.id = "flow-endpoints",
          .summary = "Each end of a launch's flow sits on its own slice: same row, same time.",
          .explanation = explanation,
          .codes = {misplaced, stray_finish, misbound},
          .tolerance = 0,
          .needs_every_event = true,
          .check = check};
}

}  // namespace tracevet::check::rules
