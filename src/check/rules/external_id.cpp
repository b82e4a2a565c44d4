#include <algorithm>

#include "check/recording.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::external_id {
namespace {

constexpr std::string_view explanation = R"(
A launch and its work repeat the `External id` of the operator that was running, and PyTorch's
summary tables charge device time by it. Before 2024 the id merely repeated `correlation`, and named
no operator. In a recent trace, such an id is a warning if it happens to be another operator's.

It is a warning if a launch inside an operator has no id, or if a kernel lacks the id of its launch.
It is a note if no launch has one, which the option `disable_external_correlation` asks for.
PyTorch's CUPTI monitor never writes these ids.
)";

constexpr std::string_view impact =
    "device time is charged to the wrong operator, or to none; kernel times are unaffected";
constexpr Code wrong_operator{"wrong-operator",
                              error,
                              "a launch names an operator that does not contain it",
                              "{share:launch} named an operator that was not running",
                              impact,
                              [](const Violation& pair) { return relate(pair, "names"); }};
constexpr Code work_differs{"work-differs",
                            error,
                            "work and its launch name different operators",
                            "{count:device event} named another operator than the launch did",
                            impact,
                            [](const Violation& pair) { return relate(pair, "differs from"); }};
constexpr Code unlinked{"unlinked",
                        warning,
                        "a launch inside an operator has no id, though others do",
                        "{count:launch} inside an operator had no External id",
                        impact,
                        [](const Violation& pair) { return relate(pair, "is inside"); }};
constexpr Code never_linked = unlinked.variant("never-linked", note, "no launch has an id");
constexpr Code work_unlinked{"work-unlinked", warning, "work has no id, though its launch does",
                             "{count:device event} had no External id, though the launch did",
                             impact};
constexpr Code repeats_correlation{"repeats-correlation",
                                   warning,
                                   "a launch's id is its correlation, and another operator's",
                                   "{count:launch} had its correlation for an External id",
                                   impact,
                                   [](const Violation& pair) { return relate(pair, "names"); }};
constexpr Code other_process{
    "other-process",
    warning,
    "a launch is in another process than its operator",
    "{share:launch} sat in another process than their operator",
    "viewers draw them apart, and a forked process may have its parent's id; times are unaffected",
    [](const Violation& pair) { return relate(pair, "names"); }};

bool is_unlinked_tracer(const Trace& trace) {
  const std::vector<std::string>& signs = trace.profile().args.unlinked_tracer;
  return !signs.empty() && std::ranges::all_of(signs, [&](std::string_view key) {
    return key.starts_with('!') ? !trace.has_key(key.substr(1)) : trace.has_key(key);
  });
}

bool names_op(Event event) {
  return event.external_id() != 0 && event.external_id() != event.correlation();
}

struct Links {
  Violations missing;
  std::size_t linked = 0;
  bool is_recent = false;
};

/// An operator whose end was lost may have lasted for any time.
bool may_hold(Event op, Event call, Nanoseconds slack) {
  const bool has_no_end = op.duration() == 0 && op.start() <= call.start();
  return !op.is_timed() || has_no_end || contains(op, call, slack);
}

void check_call(Event call, const Trace& trace, Audit& audit, Links& found) {
  if (!names_op(call)) {
    if (call.external_id() == 0 && is_launch(call.role()) && call.op())
      found.missing.push_back({call, call.op()});
    if (call.external_id() == 0 || !found.is_recent) return;
    const Events named = trace.named_by(call.external_id());
    if (named.size() == 1 && named.front().is_timed() &&
        !contains(named.front(), call, trace.resolution()))
      audit.flag(repeats_correlation, call, named.front());
    return;
  }
  ++found.linked;
  for (const Event work : call.work()) {
    if (names_op(work) && work.external_id() != call.external_id())
      audit.flag(work_differs, work, call);
    if (work.external_id() == 0 && call.role() == Role::kernel_launch)
      audit.flag(work_unlinked, work, call);
  }

  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  const auto holds_call = [&](Event op) { return may_hold(op, call, slack); };
  const Event parent = call.parent();
  if (parent && parent.external_id() == call.external_id() && holds_call(parent)) {
    if (parent.row().process != call.row().process) audit.flag(other_process, call, parent);
    return audit.add_checked();
  }
  const Events named = trace.named_by(call.external_id());
  if (named.empty()) return;
  audit.add_checked();
  constexpr std::size_t most_namesakes = 64;  // Beyond this the ids are broken as a whole.
  if (named.size() > most_namesakes || std::ranges::none_of(named, holds_call))
    audit.flag(wrong_operator, call, named.front());
}

void check(const Trace& trace, Audit& audit) {
  Links found{.is_recent = is_recent(trace)};
  for (const Event call : trace.calls()) {
    if (call.is_timed() && (is_launch(call.role()) || call.has_work()))
      check_call(call, trace, audit, found);
  }
  if (found.linked > 0 || !is_unlinked_tracer(trace))
    audit.report(found.linked == 0 ? never_linked : unlinked, found.missing);
}

}  // namespace

Rule rule() {
  return {.id = "external-id",
          .summary = "The operator that a launch names is one that contains it.",
          .explanation = explanation,
          .codes = {wrong_operator, work_differs, unlinked, work_unlinked, repeats_correlation,
                    other_process, never_linked},
          .tolerance = 0,
          .aspects = about_times | about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::external_id
