#include <map>
#include <unordered_set>

#include "check/edits.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::work_has_launch {
namespace {

constexpr std::string_view explanation = R"(
Every kernel, copy and memset shares its correlation id with the call that started it. If that call is
missing, typically because the tracer does not know a new launch function, the work belongs to no
operator.

Work that was launched before the recording is not at fault. tracevet assumes this of work whose id
is lower than that of every call, unless the trace holds its flow start or its operator, or newer
work ran ahead of it on its stream. Some back ends, such as MTIA, give part of their work no id.

A trace with no calls at all gets a warning, if its work has ids or it has no operators either.
)";

constexpr std::string_view impact =
    "their time is charged to no operator; kernel times are unaffected";
constexpr Code no_launch{"no-launch", error, "no call has the work's correlation id",
                         "{share:device event} had no launch", impact};
constexpr Code no_host_side =
    no_launch.variant("no-host-side", warning, "the trace has no calls at all");

/// Tells work whose launch came before the recording from work that has lost it.
class EarlyLaunches {
 public:
  explicit EarlyLaunches(const Trace& trace)
      : trace_(trace),
        cut_(Cut::of(trace)),
        first_launched_(trace.rows().size(), util::longest_time) {
    for (const Event work : trace.work()) {
      Nanoseconds& first = first_launched_[work.row_id()];
      if (work.parent() && work.is_timed()) first = std::min(first, work.end());
    }
    for (const Event flow : trace.of(Kind::launch_flow)) {
      if (flow.phase() == 's' && precedes_calls(flow.correlation()))
        started_.insert(flow.correlation());
    }
  }

  /// Ids count up, so an earlier launch has a lower one than any call here. But a flow start, a
  /// recorded operator, or newer work ahead of it on its stream shows that it was not earlier.
  bool explain(Event work) const {
    const std::int64_t id = work.correlation();
    return id != 0 && precedes_calls(id) && !started_.contains(id) && !follows_newer_work(work) &&
           !has_recorded_op(work);
  }

 private:
  bool precedes_calls(std::int64_t id) const {
    const Events calls = trace_.calls();
    if (calls.empty() || calls.back().correlation() < 1) return id < 0;
    // An id that is further below than there are calls is from another thread's range.
    const bool has_ranges = trace_.profile().quirks.correlation_per_thread;
    const auto count = static_cast<std::int64_t>(calls.size());
    const Events older =
        calls.between(&Event::correlation, has_ranges && id > count ? id - count : 1, id);
    // A cut may keep a long call that began before the launch that it dropped.
    constexpr std::size_t most_threads = 64;
    return older.size() <= most_threads && std::ranges::all_of(older, [&](Event call) {
             return call.start() < cut_.first && call.end() >= cut_.first && !call.has_work();
           });
  }

  bool follows_newer_work(Event work) const {
    return !trace_.profile().quirks.tids_are_not_streams &&
           work.start() >= first_launched_[work.row_id()];
  }

  bool has_recorded_op(Event work) const {
    if (work.external_id() == 0 || work.external_id() == work.correlation()) return false;
    const Events ops = trace_.named_by(work.external_id());
    return !ops.empty() &&
           ops.front().start() >= std::max(cut_.first, trace_.window().start.value_or(0)) &&
           ops.front().start() <= work.start();
  }

  const Trace& trace_;
  Cut cut_;
  std::vector<Nanoseconds> first_launched_;  ///< By row: when work with a launch first ended.
  std::unordered_set<std::int64_t> started_;
};

/// Launches that have no work, by External id. One of them may be what an orphan belongs to.
std::map<std::int64_t, Event> idle_launches(const Trace& trace) {
  std::map<std::int64_t, Event> idle;
  for (const Event call : trace.calls()) {
    if (is_launch(call.role()) && !call.has_work() && call.external_id() != 0)
      idle.emplace(call.external_id(), call);
  }
  return idle;
}

void check(const Trace& trace, Audit& audit) {
  std::vector<Event> orphans;
  for (const Event work : trace.work()) {
    if (work.correlation() == 0 &&
        (trace.profile().quirks.work_without_correlation || work.kind() == Kind::graph_node))
      continue;
    audit.add_checked();
    if (!work.parent()) orphans.push_back(work);
  }
  if (orphans.empty()) return;

  const EarlyLaunches early(trace);
  // A tool that drops the calls leaves their ids on the work.
  const bool has_host_side = !trace.of(Kind::runtime_call).empty() ||
                             ((!trace.of(Kind::op).empty() || !trace.calls().empty()) &&
                              orphans.back().correlation() == 0);
  const std::map<std::int64_t, Event> idle = idle_launches(trace);
  for (const Event work : orphans) {
    const auto launch = idle.find(work.external_id());
    if (!early.explain(work))
      audit.flag(has_host_side ? no_launch : no_host_side, work,
                 launch == idle.end() ? Event() : launch->second);
  }
}

}  // namespace

Rule rule() {
  return {.id = "work-has-launch",
          .summary = "Device work has a launch.",
          .explanation = explanation,
          .codes = {no_launch, no_host_side},
          .needs_every_event = true,
          .aspects = about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::work_has_launch
