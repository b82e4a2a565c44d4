#include <algorithm>

#include "check/rule.hpp"
#include "trace/by_row.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::slice_nesting {
namespace {

constexpr std::string_view explanation = R"(
A thread does one thing at a time, so of two slices either one contains the other or they are apart.
A crossing means that they were timed by different clocks, or that an end was misrecorded.

An overlap that is within the trace's resolution plus the tolerance is ignored, and so is an
operator that never finished. On a back end whose calls are known to overlap, such as MTIA, a
crossing call is only a warning. So is the record of a stream sync that crosses work on its row.

An annotation that crosses an operator, another annotation, a Python frame or a kernel is a note.
Healthy traces have three kinds of crossing, which are ignored: the Python frames that open and
close an annotation, collectives that end after their operator, and kernels that overlap each other.
)";

std::string describe_crossing(const Violation& pair) {
  if (pair.event.start() < pair.other.start()) return relate(pair, "ends inside");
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
    "calls-cross", warning, "as crossing, on a back end whose slices are known to overlap");
constexpr Code annotation_crosses{"annotation-crosses",
                                  note,
                                  "an annotation crosses another slice",
                                  "{count:slice} overlapped an annotation without nesting",
                                  "Perfetto may hide them; all times are right",
                                  describe_crossing};
constexpr Code wait_crosses{"wait-crosses",
                            warning,
                            "a stream sync's record crosses work on its row",
                            "{count:sync record} crossed work on the same row",
                            "Perfetto drops them; all times are right",
                            [](const Violation& pair) { return relate(pair, "crosses"); }};

using trace::EventId;
using trace::Span;

/// Takes one row's slices by start, outermost first, and finds those that cross an earlier one.
class Nest {
 public:
  explicit Nest(Nanoseconds slack) : slack_(slack) {}

  /// The slice that this one starts inside and ends outside, if any.
  Event crossed_by(const Span& slice) {
    while (!open_.empty() && open_.back().end <= slice.start + slack_) open_.pop_back();
    // Within the slack, a slice that seems to start later may be the outer one.
    return outlasts_innermost(slice) && slice.start > open_.back().start + slack_
               ? open_.back().event
               : Event();
  }

  /// Returns the same. A slice that crosses another is not kept.
  Event add(const Span& slice) {
    const Event crossed = crossed_by(slice);
    if (crossed) return crossed;
    const bool is_outer = outlasts_innermost(slice);
    open_.push_back(slice);
    if (is_outer) std::swap(open_.back(), open_[open_.size() - 2]);
    return {};
  }

 private:
  bool outlasts_innermost(const Span& slice) const {
    return !open_.empty() && slice.end > open_.back().end + slack_;
  }

  Nanoseconds slack_;
  std::vector<Span> open_;
};

/// Annotations that say nothing by crossing an operator: those that end with work that goes on
/// after it, and the operators that open and close annotations.
std::vector<bool> free_to_cross(const Trace& trace) {
  const util::Globs names{"gloo:*", "?ccl:*", "mpi:*", "ucc:*", "rpc_*", "profiler::*"};
  std::vector<bool> is_free;
  for (const trace::Label& label : trace.labels())
    is_free.push_back((label.kind == Kind::annotation || label.kind == Kind::op) &&
                      util::any_matches(names, label.name));
  return is_free;
}

const Code& code_of_crossing(Event slice, Event crossed, const backend::Quirks& quirks) {
  const bool has_call = is_call(slice.kind()) || is_call(crossed.kind());
  return quirks.slices_overlap || (quirks.calls_overlap && has_call) ? calls_cross : crossing;
}

void check_host_row(Events slices, const Trace& trace, const std::vector<bool>& is_free,
                    Audit& audit) {
  const trace::ArgKey finished = trace.key("finished");
  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  Nest nest(slack);
  Nest annotations(slack);
  for (const Event slice : slices) {
    if (slice.arg(finished).is_false()) continue;
    const Span span(slice);
    if (slice.kind() == Kind::annotation) {
      if (is_free[slice.label_id()]) continue;
      const Event op = nest.crossed_by(span);
      const Event crossed = annotations.add(span);
      if (crossed || (op && !is_free[op.label_id()]))
        audit.flag(annotation_crosses, slice, crossed ? crossed : op);
      continue;
    }
    audit.add_checked();
    if (const Event crossed = nest.add(span)) {
      audit.flag(code_of_crossing(slice, crossed, trace.profile().quirks), slice, crossed);
    } else if (const Event annotation = annotations.crossed_by(span)) {
      if (!is_free[slice.label_id()]) audit.flag(annotation_crosses, slice, annotation);
    }
  }
}

/// Whether the annotation starts within the Python that PyTorch has for opening one.
bool is_opened_by_python(Event annotation, Events frames) {
  constexpr std::size_t most_steps = 16;
  const Events earlier = frames.between(&Event::start, -util::longest_time, annotation.start());
  for (std::size_t step = 1; step <= std::min(most_steps, earlier.size()); ++step) {
    const Event frame = earlier[earlier.size() - step];
    if (frame.end() >= annotation.start() &&
        (frame.name().find("record_function") != std::string_view::npos ||
         frame.name().find("profiler.py(") != std::string_view::npos))
      return true;
  }
  return false;
}

void check_frames(const Trace& trace, const std::vector<bool>& is_free, Nanoseconds slack,
                  Audit& audit) {
  if (trace.of(Kind::python).empty()) return;
  std::vector<std::vector<EventId>> annotations(trace.rows().size());
  auto frames = trace::reserved_by_row<EventId>(trace, {Kind::python, Kind::annotation});
  const trace::ArgKey finished = trace.key("finished");
  for (const Event slice : trace.of(Kind::annotation)) {
    if (slice.is_timed() && !is_free[slice.label_id()] && !slice.arg(finished).is_false())
      annotations[slice.row_id()].push_back(slice.id());
  }
  for (const Event frame : trace.of(Kind::python)) {
    if (!annotations[frame.row_id()].empty() && frame.is_timed())
      frames[frame.row_id()].push_back(frame.id());
  }
  const auto is_outer = [&](EventId a, EventId b) {
    const Nanoseconds gap = trace[b].start() - trace[a].start();
    return gap != 0 ? gap > 0 : trace[a].duration() > trace[b].duration();
  };
  for (std::size_t index = 0; index < frames.size(); ++index) {
    std::vector<EventId>& row = frames[index];
    util::sort_adaptively(row.begin(), row.end(), is_outer);
    std::erase_if(annotations[index],
                  [&](EventId id) { return is_opened_by_python(trace[id], Events(trace, row)); });
    if (annotations[index].empty()) continue;
    const auto added = row.insert(row.end(), annotations[index].begin(), annotations[index].end());
    util::sort_adaptively(added, row.end(), is_outer);
    std::ranges::inplace_merge(row, added, is_outer);
    Nest nest(slack);
    for (const Event slice : Events(trace, row)) {
      const Event crossed = nest.add(Span(slice));
      if (crossed && slice.kind() != crossed.kind()) audit.flag(annotation_crosses, slice, crossed);
    }
  }
}

/// The work that one end of the slice lies within, unless it is also that end of some work.
Event work_crossed_by(Event slice, Events row, Nanoseconds slack) {
  constexpr std::size_t nearest = 8;
  for (const auto edge : {&Event::start, &Event::end}) {
    const Nanoseconds time = (slice.*edge)();
    const Events before = row.between(&Event::start, -util::longest_time, time + slack);
    Event crossed;
    bool is_edge_of_work = false;
    for (std::size_t index = before.size() - std::min(before.size(), nearest);
         index < before.size(); ++index) {
      const Event work = before[index];
      is_edge_of_work |= std::abs((work.*edge)() - time) <= slack;
      if (work.start() < time - slack && work.end() > time + slack && !contains(work, slice, slack))
        crossed = work;
    }
    if (crossed && !is_edge_of_work) return crossed;
  }
  return {};
}

void check_device_rows(const Trace& trace, Nanoseconds slack, Audit& audit) {
  for (const Kind kind : {Kind::device_annotation, Kind::device_wait}) {
    for (const Event slice : trace.of(kind)) {
      const bool is_wait = kind == Kind::device_wait;
      if (!slice.is_timed() ||
          (is_wait && (!slice.parent() || slice.parent().role() != Role::stream_sync)))
        continue;
      if (const Event work = work_crossed_by(slice, trace.device_work(slice.row_id()), slack))
        audit.flag(is_wait ? wait_crosses : annotation_crosses, slice, work);
    }
  }
}

void check(const Trace& trace, Audit& audit) {
  const std::vector<bool> is_free = free_to_cross(trace);
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    if (!trace.host_slices(row).empty())
      check_host_row(trace.host_slices(row), trace, is_free, audit);
  }
  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  check_frames(trace, is_free, slack, audit);
  check_device_rows(trace, 2 * slack, audit);
}

}  // namespace

Rule rule() {
  return {.id = "slice-nesting",
          .summary = "Operators and runtime calls on one thread nest.",
          .explanation = explanation,
          .codes = {crossing, calls_cross, wait_crosses, annotation_crosses},
          .args = {"finished"},
          .tolerance = 0,
          .aspects = about_times,
          .check = check};
}

}  // namespace tracevet::check::rules::slice_nesting
