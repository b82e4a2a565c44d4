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

std::string describe_miss(const Fault& fault) {
  const auto& [flow, slice] = fault;
  const std::string_view end = flow.phase() == 's' ? "start" : "finish";
  if (flow.row_id() != slice.row_id()) {
    return fmt::format("the {} for {} is on row {}/{}, not {}/{}", end, describe(slice),
                       flow.row().pid, flow.row().tid, slice.row().pid, slice.row().tid);
  }
  return fmt::format("the {} for {} is {} from it", end, describe(slice),
                     util::format_duration(std::abs(flow.start() - slice.start())));
}

void check(const Trace& trace, Audit& audit) {
  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  Faults misplaced;
  Faults misbound;
  const auto check_end = [&](Event slice) {
    const Event flow = slice.flow();
    if (!flow || slice.start() == 0 || flow.start() == 0) return;
    audit.add_checked();
    if (flow.row_id() != slice.row_id() || std::abs(flow.start() - slice.start()) > slack)
      misplaced.push_back({flow, slice});
    const bool is_bound = flow.phase() == 's' ? !flow.has(trace::Field::binding)
                                              : flow.is_valid(trace::Field::binding);
    if (!is_bound) misbound.push_back({flow, slice});
  };
  for (const Event call : trace.calls()) {
    if (!call.has_work()) continue;
    check_end(call);
    for (const Event work : call.work()) check_end(work);
  }
  Faults stray;
  for (const Event finish : trace.stray_finishes()) stray.push_back({finish});
  audit.add_checked(stray.size());

  audit.report(misplaced,
               {.message = share(misplaced.size(), audit.checked(), "flow end") +
                           " did not sit on the slice that they belong to",
                .impact = "viewers draw these arrows wrongly or not at all; times are unaffected"},
               describe_miss);
  audit.report(
      stray,
      {.message =
           share(stray.size(), audit.checked(), "flow end") + " pointed at work that is not there",
       .impact =
           "a kernel of a launch that ran several was probably lost; the others are unaffected"});
  audit.report(
      misbound,
      {Severity::warning,
       share(misbound.size(), audit.checked(), "flow end") + " had the wrong binding point",
       "viewers may attach the arrow to the next slice; times are unaffected"},
      [](const Fault& fault) {
        return fmt::format("{}: {}", describe(fault.other),
                           fault.event.phase() == 's' ? "the start has a \"bp\""
                                                      : R"(the finish lacks "bp": "e")");
      });
}

}  // namespace

Rule flow_endpoints() {
  return {.id = "flow-endpoints",
          .summary = "Each end of a launch's flow sits on its own slice: same row, same time.",
          .explanation = explanation,
          .tolerance = 0,
          .needs_every_event = true,
          .check = check};
}

}  // namespace tracevet::check::rules
