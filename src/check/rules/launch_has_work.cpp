#include <algorithm>
#include <map>
#include <set>

#include "check/due_work.hpp"
#include "check/recording.hpp"
#include "check/rule.hpp"
#include "check/syncs.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::launch_has_work {
namespace {

constexpr std::string_view explanation = R"(
Tracers lose kernels when a buffer fills, when their clock puts a kernel outside the window, or when
they do not follow graph replays. The trace still opens, and its totals are silently low.

Some launches rightly have no work. They run nothing during graph capture, and range profiling
records no kernels. Work that was still queued when the recording ended is absent too. So a launch
is at fault only if a sync that waited for it has returned, or later work on its stream has
finished.

A launch does not name its stream. tracevet assumes one of the streams that the same thread used for
the same operator, or else the one that it used just before and after. The thread may instead have
moved to a busy stream, whose work was still running or queued. If there was such a stream, only a
sync of the whole device proves that the work was lost.

These doubtful cases are warnings:

- a launch that may have gone to a busy stream, though similar launches went on as before;
- a launch that follows a stream wait, as the first collective does;
- a trace with launches and no work at all;
- a replay that ran less than another with the same `graph id`, which conditional nodes can explain.

PyTorch records CUDA's, ROCm's and XPU's launches even if only the CPU was asked for. So a recent trace
that has operators and no work at all gets a note if no sync returned. If one did, that is a
warning. It is an error if the trace shows a stream that cannot be left from an earlier recording.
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
    "maybe-lost", warning, "as lost, unless it went to a stream that was still busy",
    "{share:launch} left no work, unless it was still queued on another stream", impact};
constexpr Code short_replay{"short-replay",
                            warning,
                            "a replay ran less than another of the same graph",
                            "{share:graph launch} ran less than another replay of the same graph",
                            impact,
                            with_nodes};
constexpr Code no_work{"no-work", warning, "there are launches, and no device work at all",
                       "the trace has {count:launch} but no device work at all", impact};
constexpr Code host_only =
    no_work.variant("host-only", note, "as no-work, but only the CPU may have been asked for");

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
  const bool has_nodes = !trace.of(Kind::graph_node).empty();
  std::map<std::int64_t, std::vector<std::pair<Event, std::size_t>>> by_graph;
  for (const Event replay : replays) {
    const Events work = replay.work();
    const auto graph = work.front().arg(graph_id).integer().value_or(0);
    // A host node loses its id when its replay is queued behind another.
    const auto nodes = has_nodes ? std::ranges::count(work, Kind::graph_node, &Event::kind) : 0;
    if (graph != 0) by_graph[graph].emplace_back(replay, work.size() - nodes);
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

/// PyTorch counts these categories of calls as the CPU's, and records them even if only that is
/// asked for.
bool may_be_host_only(const Trace& trace, const Violations& idle) {
  return trace.work().empty() && !trace.of(Kind::op).empty() && is_recent(trace) &&
         std::ranges::any_of(idle, [](const Violation& one) {
           const std::string_view category = one.event.label().category;
           return category == "cuda_runtime" || category == "xpu_runtime";
         });
}

/// Kineto names a stream's row once it has had a record from it, in this recording or an earlier.
/// So a name counts only in a process's first recording, whose operators count from 1.
bool shows_a_stream(const Trace& trace) {
  std::set<std::uint32_t> hosts;
  for (const Event call : trace.calls()) hosts.insert(call.row().process);
  const auto is_elsewhere = [&](Event event) { return !hosts.contains(event.row().process); };
  const auto names_a_stream = [&](Event event) {
    return event.name() == "thread_name" && is_elsewhere(event);
  };
  return std::ranges::any_of(trace.of(Kind::launch_flow), is_elsewhere) ||
         !trace.of(Kind::device_annotation).empty() ||
         (!trace.named_by(1).empty() &&
          std::ranges::any_of(trace.of(Kind::metadata), names_a_stream));
}

/// Work in a category that no profile knows is not lost. `events-known` tells of it.
void drop_those_with_unknown_work(const Trace& trace, Violations& idle) {
  std::set<std::int64_t> ids;
  for (const Event event : trace.of(Kind::other)) {
    if (event.phase() == 'X') ids.insert(event.correlation());
  }
  std::erase_if(idle, [&](const Violation& one) { return ids.contains(one.event.correlation()); });
}

/// Of the launches with no work, and the replays with too little, those whose work was due.
void report_due(const Trace& trace, Violations idle, Violations partial, std::size_t replays,
                Audit& audit) {
  const DueWork due(trace);
  bool is_any_due = false;
  util::sort_by(idle, [](const Violation& one) { return one.event.start(); });
  const std::vector<Due> dues = due.of_idle(idle);
  if (may_be_host_only(trace, idle)) {
    if (std::ranges::count(dues, Due::no) == std::ssize(dues)) return audit.report(host_only, idle);
    if (!shows_a_stream(trace)) return audit.report(no_work, idle);
  }
  for (std::size_t index = 0; index < idle.size(); ++index) {
    if (dues[index] == Due::no) continue;
    audit.flag(dues[index] == Due::yes ? lost : maybe_lost, idle[index].event);
    is_any_due = true;
  }
  std::erase_if(partial, [&](const Violation& replay) { return due.of(replay.event) == Due::no; });
  audit.report(short_replay, partial, out_of(replays));
  if (trace.work().empty() && !is_any_due) audit.report(no_work, idle);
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
  if (!idle.empty()) drop_those_with_unknown_work(trace, idle);
  Violations partial = short_replays(trace, replays);
  if (idle.empty() && partial.empty()) return;
  report_due(trace, std::move(idle), std::move(partial), replays.size(), audit);
}

}  // namespace

Rule rule() {
  return {.id = "launch-has-work",
          .summary = "Each kernel or graph launch has device work.",
          .explanation = explanation,
          .codes = {lost, maybe_lost, short_replay, no_work, host_only},
          .args = with_sync_args({"graph id"}),
          .needs_every_event = true,
          .aspects = about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::launch_has_work
