#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
A thread does one thing at a time, so of two slices either one contains the other or they are apart.
A crossing means that they were timed by different clocks, or that an end was misrecorded.

An overlap within the trace's resolution and the tolerance is ignored, as is an operator that never
finished. Annotations cross Python frames and each other in ordinary use, which is a note. On a back
end whose calls are known to overlap, such as MTIA, those warn.
)";

std::string describe_crossing(const Violation& pair) {
  return fmt::format("{} and ends {} after it", relate(pair, "starts inside"),
                     util::format_duration(pair.event.end() - pair.other.end()));
}

constexpr Code crossing{
    "crossing",
    error,
    "two operators, calls or frames cross",
    "{share:host slice} crossed the end of another on the same thread",
    "viewers drop or misdraw them, and self times are wrong there; counts are unaffected",
    describe_crossing};
constexpr Code calls_cross = crossing.variant(
    "calls-cross", warning, "the same, on a back end whose calls are known to overlap");
constexpr Code annotation_crosses{"annotation-crosses",
                                  note,
                                  "an annotation crosses another slice",
                                  "{count:slice} overlapped an annotation without nesting",
                                  "Perfetto may hide them; all times are right",
                                  describe_crossing};

/// Takes one row's slices by start, outermost first, and finds those that cross an earlier one.
class Nest {
 public:
  explicit Nest(Nanoseconds slack) : slack_(slack) {}

  /// Returns the slice that this one starts inside and ends outside, if any.
  Event add(Event slice) {
    const Nanoseconds start = slice.start();
    while (!open_.empty() && open_.back().end() <= start + slack_) open_.pop_back();
    const bool crosses = !open_.empty() && slice.end() > open_.back().end() + slack_;
    // Within the slack, a slice that seems to start later may be the outer one.
    if (crosses && start > open_.back().start() + slack_) return open_.back();
    open_.insert(crosses ? open_.end() - 1 : open_.end(), slice);
    return {};
  }

 private:
  Nanoseconds slack_;
  std::vector<Event> open_;
};

void check_host_row(Events slices, const Trace& trace, Audit& audit) {
  const trace::ArgKey finished = trace.key("finished");
  Nest nest(trace.resolution() + audit.tolerance());
  for (const Event slice : slices) {
    if (slice.kind() == Kind::annotation || slice.arg(finished).is_false()) continue;
    audit.add_checked();
    const Event crossed = nest.add(slice);
    if (!crossed) continue;
    const bool is_tolerated =
        trace.profile().quirks.calls_overlap && (is_call(slice.kind()) || is_call(crossed.kind()));
    audit.flag(is_tolerated ? calls_cross : crossing, slice, crossed);
  }
}

/// Annotations against each other, and against Python frames or device work.
void check_annotations(const Trace& trace, Nanoseconds slack, Audit& audit) {
  std::vector<std::vector<Event>> rows(trace.rows().size());
  for (const Kind kind : {Kind::annotation, Kind::device_annotation, Kind::python}) {
    for (const Event slice : trace.of(kind)) {
      std::vector<Event>& row = rows[slice.row_id()];
      if (slice.is_timed() && (kind != Kind::python || !row.empty())) row.push_back(slice);
    }
  }
  const auto is_annotation = [](Event slice) {
    return slice.kind() == Kind::annotation || slice.kind() == Kind::device_annotation;
  };
  for (std::size_t index = 0; index < rows.size(); ++index) {
    std::vector<Event>& row = rows[index];
    if (row.empty()) continue;
    for (const Event work : trace.device_work(index)) row.push_back(work);
    util::sort_by(row, [](Event slice) { return std::pair(slice.start(), -slice.duration()); });
    Nest nest(slack);
    for (const Event slice : row) {
      const Event crossed = nest.add(slice);
      if (crossed && (is_annotation(slice) || is_annotation(crossed)))
        audit.flag(annotation_crosses, slice, crossed);
    }
  }
}

void check(const Trace& trace, Audit& audit) {
  for (std::size_t row = 0; row < trace.rows().size(); ++row)
    check_host_row(trace.host_slices(row), trace, audit);
  check_annotations(trace, trace.resolution() + audit.tolerance(), audit);
}

}  // namespace

Rule slice_nesting() {
  return {.id = "slice-nesting",
          .summary = "Operators and runtime calls on one thread nest.",
          .explanation = explanation,
          .codes = {crossing, calls_cross, annotation_crosses},
          .args = {"finished"},
          .tolerance = 0,
          .check = check};
}

}  // namespace tracevet::check::rules
