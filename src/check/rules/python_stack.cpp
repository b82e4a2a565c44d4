#include <compare>
#include <tuple>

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
  std::uint32_t row;
  trace::EventId id;

  /// Orders frames by thread, number and start. Only namesakes need their start looked up.
  std::strong_ordering compare(const Trace& trace, const Frame& other, Nanoseconds lead) const {
    const auto order = std::tie(row, number) <=> std::tie(other.row, other.number);
    return std::is_neq(order) ? order : trace[id].start() <=> trace[other.id].start() + lead;
  }
};

void check(const Trace& trace, Audit& audit) {
  const trace::ArgKey own_id = trace.key("Python id");
  const trace::ArgKey parent_id = trace.key("Python parent id");
  std::vector<Frame> frames;
  frames.reserve(trace.of(Kind::python).size());
  for (const Event event : trace.of(Kind::python)) {
    const auto number = event.arg(own_id).integer();
    if (number && event.is_timed()) frames.push_back({*number, event.row_id(), event.id()});
  }
  util::sort_adaptively(frames.begin(), frames.end(), [&](const Frame& a, const Frame& b) {
    return std::is_lt(a.compare(trace, b, 0));
  });

  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  for (auto child = frames.begin(); child != frames.end(); ++child) {
    const auto number = trace[child->id].arg(parent_id).integer();
    if (!number) continue;
    // Ids repeat where recordings were joined: take the last such frame that began in time.
    const Frame sought{*number, child->row, child->id};
    const auto after = util::partition_point_near(
        frames.begin(), child, frames.end(),
        [&](const Frame& frame) { return std::is_lteq(frame.compare(trace, sought, slack)); });
    const auto is_parent = [&](const Frame& frame) {
      return frame.number == *number && frame.row == child->row;
    };
    Event parent;
    if (after != frames.end() && is_parent(*after)) parent = trace[after->id];
    if (after != frames.begin() && is_parent(after[-1])) parent = trace[after[-1].id];
    if (!parent) continue;
    audit.add_checked();
    if (!contains(parent, trace[child->id], slack))
      audit.flag(outside_parent, trace[child->id], parent);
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
