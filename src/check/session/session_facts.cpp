#include "check/session/session_facts.hpp"

#include <algorithm>
#include <set>

#include "check/session/journal.hpp"
#include "check/session/row_names.hpp"
#include "check/session/rules.hpp"
#include "check/session/value.hpp"
#include "util/secrets.hpp"

namespace tracevet::check {
namespace facts {
namespace {

using enum model::Severity;

constexpr std::string_view id = "session-facts";
constexpr std::string_view explanation = R"(
A worker reads the wall clock around each start and stop of the profiler, and knows its process, its
threads, the profiler's options and the metadata that it added. `tracevet run` and `tracevet judge` hold
each trace to those facts, on every back end. `tracevet check` has only the trace, and cannot.

The header must have each key with the value that the worker gave, and none that is left over from an
earlier recording. With `baseTimeNanoseconds` added, the recording's span, its window and the host's
events must lie where the wall clock says. The host's process and threads must have their ids, names and
order. PyTorch's Python exporter draws no span or window of its own, so those are not judged in its traces.
)";

constexpr Code wrong_header{"wrong-header", error,
                            "a header key is wrong, missing, or left over from another recording",
                            "the `{subject}` is not what the worker knows it to be",
                            "tools that read it are misled; the events are unaffected"};
constexpr Code off_the_clock{
    "wrong-time", error, "a time is not what the wall clock said",
    "`{subject}` disagrees with the wall clock, in {count:place}",
    "the trace cannot be lined up with other ranks or with logs; durations may be unaffected"};
constexpr Code wrong_mark{"wrong-mark", error,
                          "the recording's span or an end of its window is missing or misdrawn",
                          "the recording's `{subject}` is missing or misdrawn",
                          "tools that find the recording by it are misled; events are unaffected"};
constexpr Code wrong_process{"wrong-process", error, "a host event is not in the worker's process",
                             "{count:host event} had another `{subject}` than the worker's",
                             "totals by process or thread are wrong; times are unaffected"};
constexpr Code unknown_thread =
    wrong_process.variant("unknown-thread", warning,
                          "its thread was alive neither as the recording began nor as it ended");

/// One of the events by which Kineto frames a recording.
struct Mark {
  std::string_view subject;
  Kind kind;
  std::string_view name;
  std::string_view pid;
  std::string_view tid;
};

constexpr Mark span{"span", Kind::session, "PyTorch Profiler (0)", "Spans", "PyTorch Profiler"};
constexpr Mark first_mark{"window start", Kind::window_start, "Iteration Start: PyTorch Profiler",
                          "Traces", "Trace PyTorch Profiler"};
constexpr Mark last_mark{"window end", Kind::window_end, "Record Window End", "", ""};

/// A viewer holds a time in a double, which must not cost it its nanoseconds.
constexpr Nanoseconds furthest_base = Nanoseconds{1} << 53;
constexpr std::string_view place_of_spans = "536870912";  // Below every process.

Wanted number(std::string_view text) { return {{std::string(text), trace::JsonType::integer}}; }
Wanted word(std::string text) { return {{std::move(text), trace::JsonType::string}}; }

class Judge {
 public:
  Judge(const Session& session, const Trace& trace, Mismatches& mismatches)
      : session_(session), trace_(trace), mismatches_(mismatches) {}

  void check_header(const model::Json& header) {
    for (const auto& [key, wanted] : session_.header.items()) {
      if (util::has_mask(wanted.dump())) continue;
      mismatches_.add_checked();
      const bool is_there = header.contains(key);
      if (wanted.is_null() ? !is_there : is_there && includes(header.at(key), wanted)) continue;
      mismatches_.add(
          wrong_header, "header's " + key, {},
          fmt::format("it is {}, not {}", is_there ? Value::of(header.at(key)).shown() : "absent",
                      wanted.is_null() ? "absent" : Value::of(wanted).shown()));
    }
  }

  void check_base_time() {
    const Nanoseconds lead = session_.start.earliest - base_;
    if (lead >= 0 && lead < furthest_base && base_ % util::second == 0) return;
    mismatches_.add(
        off_the_clock, "baseTimeNanoseconds", {},
        fmt::format("it is {}, and the recording began at {}", base_, session_.start.earliest));
  }

  void check_host_events() {
    const Moment recording{session_.start.earliest, session_.stop.latest};
    for (const Kind kind : {Kind::op, Kind::annotation, Kind::memory}) {
      for (const Event event : trace_.of(kind)) {
        mismatches_.add_checked();
        check_time("host event ts", event, event.start(), recording);
        check_time("host event dur", event, event.end(), recording);
        if (host_rows_.insert(event.row_id()).second) check_host_row(event);
      }
    }
  }

  void check_marks() {
    if (const Event end = find(last_mark))
      check_time("window end", end, end.start(), session_.stop);
    if (host_rows_.empty()) return;  // Kineto then draws no span.
    const Event whole = find(span);
    const Event start = find(first_mark);
    if (!whole || !start) return;
    for (const Event each : trace_.of(Kind::session)) {
      check_time("span ts", each, each.start(), session_.start);
      check_time("span dur", each, each.end(), session_.stop);
    }
    if (start.start() != whole.start())
      mismatches_.add(wrong_mark, "window start", start, "it is not where the span starts");
    if (whole.arg("Op count").integer() != 0)
      mismatches_.add(wrong_mark, "span", whole, "its `Op count` is not the 0 that PyTorch gives");
    names_.check(whole.row(), "span", "process_sort_index", number(place_of_spans), mismatches_);
  }

  void check_metadata_times() {
    for (const Event event : trace_.of(Kind::metadata)) {
      check_time("metadata ts", event, event.start(),
                 {session_.start.earliest, session_.stop.latest});
    }
  }

 private:
  void check_time(const char* subject, Event event, Nanoseconds time, Moment moment) {
    const Nanoseconds wall = util::add_times(base_, time);
    const Nanoseconds distance = moment.distance_to(wall);
    if (distance <= session_.tolerance()) return;
    mismatches_.add(off_the_clock, subject, event,
                    fmt::format("{} too {}", util::format_duration(distance),
                                wall < moment.earliest ? "early" : "late"));
  }

  void check_host_row(Event event) {
    const trace::Row& row = event.row();
    const std::string pid = std::to_string(session_.pid);
    if (row.pid != pid)
      return mismatches_.add(wrong_process, "pid", event, "the worker's is " + pid);
    if (std::ranges::count(session_.threads, util::parse_integer(row.tid)) == 0)
      return mismatches_.add(unknown_thread, "tid", event, "the worker knows no such thread");
    if (session_.is_exported_by_python) return;

    const std::string& name = session_.main_thread_name;
    Wanted thread = word(
        fmt::format("thread {} ({})", row.tid, row.tid == pid && is_known(name) ? name : "?*"));
    thread.is_glob = true;
    names_.check(row, "host", "thread_name", thread, mismatches_);
    names_.check(row, "host", "thread_sort_index", number(row.tid), mismatches_);
    if (is_known(session_.process_name))
      names_.check(row, "host", "process_name", word(session_.process_name), mismatches_);
    names_.check(row, "host", "process_labels", word("CPU"), mismatches_);
    names_.check(row, "host", "process_sort_index", number(pid), mismatches_);
  }

  /// None unless there is exactly one.
  Event find(const Mark& mark) {
    const std::string subject(mark.subject);
    std::vector<Event> events;  // A plugin may draw a span of its own, on another row.
    std::ranges::copy_if(trace_.of(mark.kind), std::back_inserter(events),
                         [&](Event event) { return event.row().tid == mark.tid; });
    mismatches_.add_checked();
    if (events.size() != 1) {
      mismatches_.add(wrong_mark, subject, {}, fmt::format("there are {}, not 1", events.size()));
      return {};
    }
    const Event event = events.front();
    if (event.name() != mark.name || event.row().pid != mark.pid) {
      mismatches_.add(wrong_mark, subject, event,
                      fmt::format(R"(it should be "{}", with pid "{}")", mark.name, mark.pid));
    }
    return event;
  }

  const Session& session_;
  const Trace& trace_;
  Mismatches& mismatches_;
  Nanoseconds base_ = base_time_of(trace_);
  RowNames names_{trace_};
  std::set<std::uint32_t> host_rows_;
};

}  // namespace
}  // namespace facts

Rule session_facts_rule() {
  using namespace facts;
  return {.id = id,
          .summary = "The header, times and host rows are what the worker knows them to be.",
          .explanation = explanation,
          .codes = {wrong_header, off_the_clock, wrong_mark, wrong_process, unknown_thread,
                    wrong_row_name}};
}

Mismatches check_session_facts(const Session& session, const Trace& trace,
                               const model::Json& header, std::size_t most_examples) {
  Mismatches mismatches(facts::id, most_examples);
  facts::Judge judge(session, trace, mismatches);
  judge.check_header(header);
  judge.check_base_time();
  judge.check_host_events();
  if (session.is_exported_by_python) return mismatches;
  judge.check_marks();
  judge.check_metadata_times();
  return mismatches;
}

}  // namespace tracevet::check
