#include <algorithm>

#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::python_stack {
namespace {

constexpr std::string_view explanation = R"(
A lost return leaves a frame open, often until the profiler stops, so that it ends after the frame
named by its `Python parent id`. Only frames whose parent is in the trace, on the same thread, are
judged.
)";

std::string with_caller(const Violation& violation) {
  return fmt::format("{}, called by {}", describe(violation.event), describe(violation.other));
}

constexpr Code outside_parent{
    "outside-parent",
    error,
    "a frame is not within its caller",
    "{share:Python frame} lay outside the frame that called it",
    "stacks and Python times are wrong there; operators and kernels are unaffected",
    with_caller};

struct Frame {
  std::int64_t number;
  Event event;
};

void check(const Trace& trace, Audit& audit) {
  const trace::ArgKey own_id = trace.key("Python id");
  const trace::ArgKey parent_id = trace.key("Python parent id");
  std::vector<Frame> frames;
  for (const Event event : trace.of(Kind::python)) {
    const auto number = event.arg(own_id).integer();
    if (number && event.is_timed()) frames.push_back({*number, event});
  }
  const auto identity = [](const Frame& frame) {
    return std::tuple(frame.event.row_id(), frame.number, frame.event.start());
  };
  util::sort_by(frames, identity);

  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  for (const Frame& child : frames) {
    const auto number = child.event.arg(parent_id).integer();
    if (!number) continue;
    // Ids repeat where recordings were joined: take the last such frame that began in time.
    const auto after = std::ranges::upper_bound(
        frames, std::tuple(child.event.row_id(), *number, child.event.start() + slack), {},
        identity);
    const auto is_parent = [&](const Frame& frame) {
      return frame.number == *number && frame.event.row_id() == child.event.row_id();
    };
    Event parent;
    if (after != frames.end() && is_parent(*after)) parent = after->event;
    if (after != frames.begin() && is_parent(after[-1])) parent = after[-1].event;
    if (!parent) continue;
    audit.add_checked();
    if (!contains(parent, child.event, slack)) audit.flag(outside_parent, child.event, parent);
  }
}

}  // namespace

Rule rule() {
  return {.id = "python-stack",
          .summary = "A Python frame lies within its parent.",
          .explanation = explanation,
          .codes = {outside_parent},
          .args = {"Python id", "Python parent id"},
          .tolerance = 0,
          .aspects = about_times,
          .check = check};
}

}  // namespace tracevet::check::rules::python_stack
