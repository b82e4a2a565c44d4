#include "check/due_work.hpp"

#include "check/syncs.hpp"

namespace tracevet::check {
namespace {

constexpr Nanoseconds never = -util::longest_time;

void raise(Nanoseconds& time, Nanoseconds to) { time = std::max(time, to); }

/// The last time at which some sync or blocking copy began, whatever it waited for.
Nanoseconds last_wait(const Trace& trace) {
  Nanoseconds last = never;
  for (const Event call : trace.calls()) {
    const Role role = call.role();
    if (role == Role::device_sync || role == Role::stream_sync || role == Role::blocking_copy) {
      raise(last, call.start());
    }
  }
  return last;
}

/// By row: the time until which all that was launched on that stream is known to have run.
std::vector<Nanoseconds> drained_streams(const Trace& trace) {
  std::vector<Nanoseconds> streams(trace.rows().size(), never);
  std::map<std::uint32_t, Nanoseconds> devices;
  for (const Sync& sync : find_syncs(trace)) {
    if (sync.reach == Sync::Reach::stream) raise(streams[sync.target], sync.cutoff);
    if (sync.reach == Sync::Reach::device) {
      raise(devices.try_emplace(sync.target, never).first->second, sync.cutoff);
    }
  }
  std::vector<std::size_t> used;
  for (std::size_t row = 0; row < streams.size(); ++row) {
    const auto device = devices.find(trace.rows()[row].process);
    if (device != devices.end()) raise(streams[row], device->second);
    for (const Event work : trace.device_work(row)) {
      if (work.parent()) raise(streams[row], work.parent().start());
    }
    if (!trace.device_work(row).empty()) used.push_back(row);
  }
  if (used.size() == 1) raise(streams[used.front()], last_wait(trace));
  return streams;
}

}  // namespace

DueWork::DueWork(const Trace& trace) {
  if (trace.work().empty()) anywhere_.include(last_wait(trace));
  const std::vector<Nanoseconds> streams = drained_streams(trace);
  for (const Event work : trace.work()) {
    const Nanoseconds drained = streams[work.row_id()];
    anywhere_.include(drained);
    if (const Event launch = work.parent()) {
      by_site_[site_of(launch)].include(drained);
      by_thread_[launch.row_id()].include(drained);
    }
  }
}

DueWork::Site DueWork::site_of(Event launch) {
  return {launch.row_id(), launch.label_id(), (launch.op() ? launch.op() : launch).label_id()};
}

bool DueWork::includes(Event launch) const {
  const auto site = by_site_.find(site_of(launch));
  const auto thread = by_thread_.find(launch.row_id());
  const Drained& drained = site != by_site_.end()       ? site->second
                           : thread != by_thread_.end() ? thread->second
                                                        : anywhere_;
  return launch.end() <= drained.until;
}

}  // namespace tracevet::check
