#include "check/rule.hpp"

namespace tracevet::check::rules::stream_overlap {
namespace {

constexpr std::string_view explanation = R"(
Overlap usually means that an end was stamped late. It is never an error, since hardware can start
a kernel while the last one drains, and within a microsecond it is only a note.

Some launches can ask for overlap, as CUDA's programmatic dependent launches and graphs do. Their
overlap is no finding, unless the earlier kernel goes on for over 100 ms, or outlasts the later one
by over 100 us. Overlap is also ignored where an exporter has put several streams on one row.

A stream also runs one thread's kernels in the order of their launches. If not, a time, a stream or an id
is wrong.
)";

std::string describe_overlap(const Violation& violation) {
  const auto& [work, previous] = violation;
  return fmt::format("{}: {} before the end of {}", describe(work),
                     util::format_duration(previous.end() - work.start()), describe(previous));
}

constexpr Code overlap{"overlap",
                       warning,
                       "work starts before the previous work ends",
                       "{share:device event} started before the previous one on the stream ended",
                       "viewers may hide them, and their durations add up to more than the stream "
                       "was busy; counts are unaffected",
                       describe_overlap};
constexpr Code slight_overlap =
    overlap.variant("slight-overlap", note, "as overlap, by less than 1 us beyond rounding");
constexpr Code out_of_order{
    "out-of-order",
    warning,
    "a kernel runs before one that was launched earlier",
    "{share:device event} ran ahead of a kernel that was launched earlier on the stream",
    "their stream, their times or their launches are wrong; counts are unaffected",
    [](const Violation& pair) { return relate(pair, "runs before"); }};

/// A dependent kernel starts as the last blocks of the one before do, and then waits for those.
bool is_brief_overlap(Event work, Event previous) {
  return previous.end() - work.start() <= 100 * util::millisecond &&
         previous.end() - work.end() <= 100 * util::microsecond;
}

bool is_out_of_order(Event work, Event previous) {
  const Event launch = work.parent();
  const Event later = previous.parent();
  return launch && later && launch.start() < later.start() && launch.is_timed() &&
         previous.start() < work.start() && launch.row_id() == later.row_id() &&
         launch.role() == Role::kernel_launch && later.role() == Role::kernel_launch;
}

bool may_have_dependent_launch(const Trace& trace) {
  const auto majors = trace.header().texts("deviceProperties[].computeMajor");
  return majors.empty() || std::ranges::any_of(majors, [&](std::string_view major) {
           return util::parse_integer(major) >= trace.profile().work.dependent_launch_since;
         });
}

const Code& code_of(Event work, Event previous, Nanoseconds slack) {
  const bool is_slight =
      previous.end() - work.start() <= slack + util::microsecond && work.end() > previous.end();
  return is_slight ? slight_overlap : overlap;
}

void check(const Trace& trace, Audit& audit) {
  const bool is_able = may_have_dependent_launch(trace);
  std::vector<bool> is_dependent;
  for (const trace::Label& label : trace.labels())
    is_dependent.push_back(is_able && is_call(label.kind) &&
                           util::any_matches(trace.profile().dependent_launches, label.name));
  const trace::ArgKey moved = trace.key("original_stream");
  const auto may_overlap = [&](Event work, Event previous) {
    // With no launch in the trace, it may have been a dependent one, or a graph's.
    const bool can_ask = work.parent() ? is_dependent[work.parent().label_id()]
                                       : is_able && !trace.profile().dependent_launches.empty();
    return work.arg(moved) || previous.arg(moved) || (can_ask && is_brief_overlap(work, previous));
  };
  const bool is_ordered = !trace.profile().quirks.tids_are_not_streams;
  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    Event previous;
    for (const Event work : trace.device_work(row)) {
      if (work.kind() == Kind::graph_node) continue;
      audit.add_checked();
      if (previous && work.start() < previous.end() - slack) {
        if (!may_overlap(work, previous))
          audit.flag(code_of(work, previous, slack), work, previous);
      } else if (previous && is_ordered && is_out_of_order(work, previous)) {
        audit.flag(out_of_order, previous, work);
      }
      // Against its neighbour, so that one inflated duration is one violation.
      previous = work;
    }
  }
}

}  // namespace

Rule rule() {
  return {.id = "stream-overlap",
          .summary = "Work on one stream is serial, and in order.",
          .explanation = explanation,
          .codes = {overlap, slight_overlap, out_of_order},
          .args = {"original_stream"},
          .tolerance = 0,
          .aspects = about_times,
          .check = check};
}

}  // namespace tracevet::check::rules::stream_overlap
