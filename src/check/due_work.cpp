#include "check/due_work.hpp"

#include "check/syncs.hpp"

namespace tracevet::check {
namespace {

constexpr Nanoseconds never = -util::longest_time;

void raise(Nanoseconds& time, Nanoseconds to) { time = std::max(time, to); }

/// The last time at which some sync or blocking copy began, whatever it waited for.
Nanoseconds last_wait(const Trace& trace) {
  // An event may be older than the launches before its sync, so this takes a trace with no kernel.
  const bool events_count =
      trace.profile().work.drained_by_event_syncs && trace.of(Kind::kernel).empty();
  Nanoseconds last = never;
  for (const Event call : trace.calls()) {
    const Role role = call.role();
    if (role == Role::device_sync || role == Role::stream_sync || role == Role::blocking_copy ||
        (role == Role::event_sync && events_count)) {
      raise(last, call.start());
    }
  }
  return last;
}

using Devices = std::map<std::uint32_t, Nanoseconds>;

/// By process: the time until which all that was launched on that device is known to have run.
Devices drained_devices(const Trace& trace, const std::vector<Sync>& syncs) {
  Devices devices;
  for (const trace::Row& row : trace.rows()) devices.emplace(row.process, never);
  for (const Sync& sync : syncs) {
    if (sync.reach == Sync::Reach::device) raise(devices.at(sync.target), sync.cutoff);
  }
  return devices;
}

/// By row: the same for a stream.
std::vector<Nanoseconds> drained_streams(const Trace& trace, const std::vector<Sync>& syncs,
                                         const Devices& devices) {
  std::vector<Nanoseconds> streams(trace.rows().size(), never);
  for (const Sync& sync : syncs) {
    if (sync.reach == Sync::Reach::stream) raise(streams[sync.target], sync.cutoff);
  }
  std::vector<std::size_t> used;
  for (std::size_t row = 0; row < streams.size(); ++row) {
    raise(streams[row], devices.at(trace.rows()[row].process));
    for (const Event work : trace.device_work(row)) {
      if (work.parent()) raise(streams[row], work.parent().start());
    }
    if (!trace.device_work(row).empty()) used.push_back(row);
  }
  if (used.size() == 1) raise(streams[used.front()], last_wait(trace));
  return streams;
}

}  // namespace

DueWork::DueWork(const Trace& trace)
    : landmarks_(trace.rows().size()),
      rows_are_streams_(!trace.profile().quirks.tids_are_not_streams) {
  const std::vector<Sync> syncs = find_syncs(trace);
  const Devices devices = drained_devices(trace, syncs);
  streams_ = drained_streams(trace, syncs, devices);
  if (trace.work().empty()) used_streams_ = whole_devices_ = {last_wait(trace)};
  for (const Event work : trace.work()) {
    const Nanoseconds drained = streams_[work.row_id()];
    used_streams_.include(drained);
    whole_devices_.include(devices.at(work.row().process));
    if (const Event launch = work.parent()) {
      by_site_[site_of(launch)].include(drained);
      by_thread_[launch.row_id()].include(drained);
    }
  }
  for (std::size_t row = 0; row < landmarks_.size(); ++row) {
    for (const Event slice : trace.host_slices(row)) {
      if (slice.has_work() || slice.role() == Role::stream_wait) landmarks_[row].push_back(slice);
    }
  }
}

DueWork::Site DueWork::site_of(Event launch) {
  return {launch.row_id(), launch.label_id(), (launch.op() ? launch.op() : launch).label_id()};
}

Nanoseconds DueWork::drained_around(Event launch) const {
  const std::vector<Event>& landmarks = landmarks_[launch.row_id()];
  const auto next = std::ranges::upper_bound(landmarks, launch.start(), {}, &Event::start);
  if (next == landmarks.begin()) return used_streams_.until;
  // A wait is how a collective starts, and its stream may have no other work to be known by.
  if (!next[-1].has_work()) return whole_devices_.until;
  const std::uint32_t stream = next[-1].work().front().row_id();
  const bool stays_on_it =
      next != landmarks.end() && next->has_work() && next->work().front().row_id() == stream;
  return stays_on_it ? streams_[stream] : used_streams_.until;
}

Due DueWork::of(Event launch) const {
  const auto site = by_site_.find(site_of(launch));
  const bool is_known = site != by_site_.end();
  if (launch.end() <= (is_known ? site->second.until : drained_around(launch)))
    return rows_are_streams_ ? Due::yes : Due::unless_on_another_stream;
  const auto thread = by_thread_.find(launch.row_id());
  const Drained& likely = thread == by_thread_.end() ? used_streams_ : thread->second;
  return !is_known && launch.end() <= likely.until ? Due::unless_on_another_stream : Due::no;
}

}  // namespace tracevet::check
