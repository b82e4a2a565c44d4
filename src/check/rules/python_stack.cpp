#include "check/rule.hpp"
#include "trace/by_row.hpp"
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

/// Packed, since most events of a trace can be frames.
struct [[gnu::packed]] Frame {
  std::int64_t number;
  trace::EventId id;
};

/// Whether `frame` comes after one with this number and start. Only namesakes need their start.
template <typename Start>
bool comes_after(const Trace& trace, const Frame& frame, std::int64_t number, const Start& start) {
  return frame.number != number ? frame.number > number : trace[frame.id].start() > start();
}

void check_thread(const Trace& trace, std::vector<Frame>& frames, Audit& audit) {
  util::sort_adaptively(frames.begin(), frames.end(), [&](const Frame& a, const Frame& b) {
    return comes_after(trace, b, a.number, [&] { return trace[a.id].start(); });
  });
  const trace::ArgKey parent_id = trace.key("Python parent id");
  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  for (auto own = frames.begin(); own != frames.end(); ++own) {
    const Event child = trace[own->id];
    const auto number = child.arg(parent_id).integer();
    if (!number) continue;
    // Ids repeat where recordings were joined: take the last such frame that began in time.
    const auto after =
        util::partition_point_near(frames.begin(), own, frames.end(), [&](const Frame& frame) {
          return !comes_after(trace, frame, *number, [&] { return child.start() + slack; });
        });
    Event parent;
    if (after != frames.end() && after->number == *number) parent = trace[after->id];
    if (after != frames.begin() && after[-1].number == *number) parent = trace[after[-1].id];
    if (!parent) continue;
    audit.add_checked();
    if (!contains(parent, child, slack)) audit.flag(outside_parent, child, parent);
  }
}

void check(const Trace& trace, Audit& audit) {
  const trace::ArgKey own_id = trace.key("Python id");
  std::vector<std::vector<Frame>> threads = trace::reserved_by_row<Frame>(trace, {Kind::python});
  for (const Event event : trace.of(Kind::python)) {
    const auto number = event.arg(own_id).integer();
    if (number && event.is_timed()) threads[event.row_id()].push_back({*number, event.id()});
  }
  for (std::vector<Frame>& frames : threads) {
    if (!frames.empty()) check_thread(trace, frames, audit);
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
