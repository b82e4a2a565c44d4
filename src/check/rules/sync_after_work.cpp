#include <map>

#include "check/rule.hpp"
#include "check/syncs.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::sync_after_work {
namespace {

constexpr std::string_view explanation = R"(
Work that ends after the sync that waited for it has been placed too late, or given too long a
duration. This rule catches a device clock that is late, as `launch-before-work` catches one that is
early.

A device sync waits for all that was launched before it. Stream and event syncs are judged only where
the trace names their stream. A blocking copy waits for itself, unless it is from pageable memory or
within a device.

A lag within the tolerance warns. So does a device sync that may have been meant for another, idle
device.
)";

/// The work of one stream or device, for asking what a sync had to wait for.
class Backlog {
 public:
  explicit Backlog(const Trace& trace) : trace_(trace) {}

  void add(Event work) { work_.push_back(work.id()); }

  void seal() {
    util::sort_by(work_, [&](trace::EventId id) { return launched(id); });
    last_ = work_;
    for (std::size_t index = 1; index < last_.size(); ++index) {
      if (trace_[last_[index - 1]].end() > trace_[last_[index]].end())
        last_[index] = last_[index - 1];
    }
  }

  /// Of the work that was launched before `time`, that which ended last.
  Event last_before(Nanoseconds time) const {
    const auto next =
        std::ranges::upper_bound(work_, time, {}, [&](trace::EventId id) { return launched(id); });
    return next == work_.begin() ? Event() : trace_[last_[next - work_.begin() - 1]];
  }

 private:
  Nanoseconds launched(trace::EventId id) const {
    const Event launch = trace_[id].parent();
    return launch && launch.is_timed() ? launch.end() : trace_[id].start();
  }

  const Trace& trace_;
  std::vector<trace::EventId> work_;
  std::vector<trace::EventId> last_;  ///< For each of `work_`, the last to end of those so far.
};

Nanoseconds lag_of(const Violation& violation) {
  return violation.other.end() - violation.event.end();
}

std::string with_lag(const Violation& violation) {
  return fmt::format("{}: {} before the end of {}", describe(violation.event),
                     util::format_duration(lag_of(violation)), describe(violation.other));
}

constexpr Code late{
    "late",
    error,
    "work ends after a sync that waited for it",
    "{share:sync} returned up to {skew:time} before the work that was waited for ended",
    "the device clock is late, or that work's duration too long; host times are unaffected",
    with_lag};
constexpr Code slightly_late =
    late.variant("slightly-late", warning, "as late, within the tolerance");
constexpr Code maybe_late =
    late.variant("maybe-late", warning, "as late, but the sync may have been for another device");

/// Each sync, with the last to end of the work that it waited for.
void pair_syncs(const Trace& trace, Violations& certain, Violations& likely) {
  // Built only for the streams and devices that some sync names.
  const std::vector<Sync> syncs = find_syncs(trace);
  std::map<std::uint32_t, Backlog> streams;
  std::map<std::uint32_t, Backlog> devices;
  const auto backlog_of = [&](const Sync& sync) -> Backlog& {
    auto& backlogs = sync.reach == Sync::Reach::stream ? streams : devices;
    return backlogs.try_emplace(sync.target, trace).first->second;
  };
  for (const Sync& sync : syncs) {
    if (sync.reach != Sync::Reach::unknown) backlog_of(sync);
  }
  for (const Event work : trace.work()) {
    if (!work.is_timed()) continue;
    if (const auto found = streams.find(work.row_id()); found != streams.end())
      found->second.add(work);
    if (const auto found = devices.find(work.row().process); found != devices.end())
      found->second.add(work);
  }
  for (auto& [row, backlog] : streams) backlog.seal();
  for (auto& [process, backlog] : devices) backlog.seal();

  for (const Sync& sync : syncs) {
    if (sync.reach == Sync::Reach::unknown) continue;
    const Event work = backlog_of(sync).last_before(sync.cutoff);
    if (work)
      (sync.reach == Sync::Reach::likely_device ? likely : certain).push_back({sync.call, work});
  }
}

void pair_blocking_copies(const Trace& trace, Violations& pairs) {
  for (const Event copy : trace.of(Kind::copy)) {
    const Event call = copy.parent();
    if (call && call.role() == Role::blocking_copy && call.is_timed() && copy.is_timed() &&
        util::any_matches(trace.profile().work.awaited_copies, copy.name())) {
      pairs.push_back({call, copy});
    }
  }
}

void report(Violations pairs, const Code& code, const Trace& trace, Audit& audit) {
  std::erase_if(pairs, [&](const Violation& pair) { return lag_of(pair) <= trace.resolution(); });
  if (pairs.empty()) return;
  const Nanoseconds skew = lag_of(std::ranges::max(pairs, {}, lag_of));
  audit.report(skew > audit.tolerance() ? code : slightly_late, pairs, {{"skew", skew}});
}

void check(const Trace& trace, Audit& audit) {
  Violations certain;
  Violations likely;
  pair_syncs(trace, certain, likely);
  pair_blocking_copies(trace, certain);
  audit.add_checked(certain.size() + likely.size());
  report(std::move(certain), late, trace, audit);
  report(std::move(likely), maybe_late, trace, audit);
}

}  // namespace

Rule rule() {
  return {.id = "sync-after-work",
          .summary = "A sync or blocking copy returns after the work that it waited for.",
          .explanation = explanation,
          .codes = {late, slightly_late, maybe_late},
          .args = with_sync_args({}),
          .tolerance = 10 * util::microsecond,
          .aspects = about_times,
          .check = check};
}

}  // namespace tracevet::check::rules::sync_after_work
