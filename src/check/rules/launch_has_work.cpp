#include <map>

#include "check/due_work.hpp"
#include "check/rule.hpp"
#include "check/syncs.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Tracers lose kernels when a buffer fills, when their clock puts a kernel outside the window, or when
they do not follow graph replays. The trace still opens, and its totals are silently low.

Launches run nothing during graph capture, and range profiling records no kernels. Work that was
still queued when the recording ended is not in it either, so a launch is at fault only if a sync that
covers it returned, or later work on its stream finished. A launch does not name its stream: it is
taken to be any of those that the same thread used for the same operator, or else the one that it used
just before and after.

Three doubtful cases warn: a launch that may have gone to a stream which is still busy, as a first
collective does; a trace with launches and no work at all; and a replay that ran less than another
with the same `graph id`, which conditional nodes can explain.
)";

std::string with_nodes(const Violation& violation) {
  const auto& [replay, fullest] = violation;
  return fmt::format("{}: {} of {}", describe(replay), replay.work().size(),
                     util::count_of(fullest.work().size(), "node"));
}

constexpr std::string_view impact =
    "kernel counts and device totals are too low; the kernels that are there, and host times, are "
    "unaffected";
constexpr Code lost{"lost", error, "a launch's work must have run, and is not there",
                    "{share:launch} left no work on the device", impact};
constexpr Code maybe_lost{
    "maybe-lost", warning, "the same, unless it went to a stream that was still busy",
    "{share:launch} left no work, unless it was still queued on another stream", impact};
constexpr Code short_replay{"short-replay",
                            warning,
                            "a replay ran less than another of the same graph",
                            "{share:graph launch} ran less than another replay of the same graph",
                            impact,
                            with_nodes};
constexpr Code no_work{"no-work", warning, "there are launches, and no device work at all",
                       "the trace has {count:launch} but no device work at all", impact};

/// The times at which some stream was being captured. A capture takes in other threads' launches.
class Captures {
 public:
  explicit Captures(const Trace& trace) {
    for (const Event call : trace.calls()) {
      if (call.role() == Role::capture_begin) changes_.emplace_back(call.start(), 1);
      if (call.role() == Role::capture_end) changes_.emplace_back(call.end(), -1);
    }
    std::ranges::sort(changes_);
    int depth = 0;
    for (auto& [time, open] : changes_) {
      depth += open;
      open = depth;
      lowest_ = std::min(lowest_, depth);  // Below 0 if one began before the recording.
    }
  }

  bool include(Event launch) const {
    const auto next = std::ranges::upper_bound(changes_, launch.start(), {}, &Change::first);
    return (next == changes_.begin() ? 0 : next[-1].second) > lowest_;
  }

 private:
  using Change = std::pair<Nanoseconds, int>;
  std::vector<Change> changes_;
  int lowest_ = 0;
};

/// Where a driver call or a reused id took the work, the launch has not lost it.
bool shares_work(const Trace& trace, Event launch) {
  return !trace.work()
              .between(&Event::correlation, launch.correlation(), launch.correlation())
              .empty();
}

/// Replays that ran fewer nodes than another replay of the same graph.
Violations short_replays(const Trace& trace, const std::vector<Event>& replays) {
  const trace::ArgKey graph_id = trace.key("graph id");
  std::map<std::int64_t, std::vector<std::pair<Event, std::size_t>>> by_graph;
  for (const Event replay : replays) {
    const Events work = replay.work();
    const auto graph = work.front().arg(graph_id).integer().value_or(0);
    if (graph != 0) by_graph[graph].emplace_back(replay, work.size());
  }
  Violations violations;
  for (const auto& [graph, sizes] : by_graph) {
    const auto [fullest, most] =
        *std::ranges::max_element(sizes, {}, [](const auto& entry) { return entry.second; });
    for (const auto& [replay, size] : sizes) {
      if (size < most) violations.push_back({replay, fullest});
    }
  }
  return violations;
}

void check(const Trace& trace, Audit& audit) {
  if (trace.of(Kind::kernel).empty() && !trace.of(Kind::metric_range).empty()) return;

  const Captures captures(trace);
  Violations idle;
  std::vector<Event> replays;
  for (const Event launch : trace.calls()) {
    if (!is_launch(launch.role()) || launch.correlation() == 0) continue;
    if (launch.has_work()) {
      audit.add_checked();
      if (launch.role() == Role::graph_launch) replays.push_back(launch);
    } else if (!captures.include(launch) && !shares_work(trace, launch)) {
      audit.add_checked();
      idle.push_back({launch});
    }
  }
  Violations partial = short_replays(trace, replays);
  if (idle.empty() && partial.empty()) return;

  const DueWork due(trace);
  bool is_any_due = false;
  for (const auto& [launch, other] : idle) {
    const Due is_due = due.of(launch);
    if (is_due == Due::no) continue;
    audit.flag(is_due == Due::yes ? lost : maybe_lost, launch);
    is_any_due = true;
  }
  std::erase_if(partial, [&](const Violation& replay) { return due.of(replay.event) == Due::no; });
  audit.report(short_replay, partial, out_of(replays.size()));
  if (trace.work().empty() && !is_any_due) audit.report(no_work, idle);
}

}  // namespace

Rule launch_has_work() {
  return {.id = "launch-has-work",
          .summary = "Each kernel or graph launch has device work.",
          .explanation = explanation,
          .codes = {lost, maybe_lost, short_replay, no_work},
          .args = with_sync_args({"graph id"}),
          .needs_every_event = true,
          .check = check};
}

}  // namespace tracevet::check::rules
