#include "check/edits.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::flow_endpoints {
namespace {

constexpr std::string_view explanation = R"(
A flow event does not name its slice. Viewers attach it to whatever lies at its pid, tid and time, so
an end that is elsewhere points at the wrong event. A finish with no work left to sit on shows that one
kernel of a graph launch was lost.

Only launches that have work are judged. A finish that lacks `"bp": "e"` warns, as does a flow with a
second start, or with a further finish on the host. A start that has a binding point is a note.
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
                        "a finish does not bind to the slice around it",
                        "{share:flow end} had the wrong binding point",
                        "viewers may attach the arrow to the next slice; times are unaffected",
                        describe_binding};
constexpr Code bound_start{"bound-start",
                           note,
                           "a start has a binding point, which only a finish can use",
                           misbound.message,
                           "strict readers of the format object; arrows and times are unaffected",
                           describe_binding};

constexpr std::string_view extra_arrows =
    "viewers draw arrows that are not there; times are unaffected";
constexpr Code two_starts{"two-starts", warning, "a flow has a second start",
                          "{share:flow end} started a flow that had a start already", extra_arrows};
constexpr Code host_finish{"host-finish", warning, "a launch's flow also finishes on the host",
                           "{share:flow end} finished a launch's flow on the host", extra_arrows};

void check_unlinked_ends(const Trace& trace, Audit& audit) {
  audit.add_checked(trace.stray_finishes().size() + trace.spare_ends().size());
  for (const Event end : trace.spare_ends())
    audit.flag(end.phase() == 's' ? two_starts : host_finish, end,
               trace.calls_with(end.correlation()).front());
  if (trace.stray_finishes().empty()) return;
  const Cut cut = Cut::of(trace);
  for (const Event finish : trace.stray_finishes()) {
    // A cut can take the last work of a stream, and leave the finish at its start.
    const Events row = trace.device_work(finish.row_id());
    const bool is_last = row.empty() || finish.start() > row.back().start();
    if (!is_last || cut.last == util::longest_time) audit.flag(stray_finish, finish);
  }
}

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
    if (!is_bound) audit.flag(flow.phase() == 's' ? bound_start : misbound, flow, slice);
  };
  for (const Event call : trace.calls()) {
    if (!call.has_work()) continue;
    check_end(call);
    for (const Event work : call.work()) check_end(work);
  }
  check_unlinked_ends(trace, audit);
}

}  // namespace

Rule rule() {
  return {.id = "flow-endpoints",
          .summary = "Each end of a launch's flow sits on its own slice: same row, same time.",
          .explanation = explanation,
          .codes = {misplaced, stray_finish, misbound, two_starts, host_finish, bound_start},
          .tolerance = 0,
          .needs_every_event = true,
          .aspects = about_times | about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::flow_endpoints
