#include "check/due_work.hpp"

#include "check/edits.hpp"
#include "check/syncs.hpp"

namespace tracevet::check {
namespace {

constexpr Nanoseconds never = -util::longest_time;

void raise(Nanoseconds& time, Nanoseconds to) { time = std::max(time, to); }

/// The syncs that began after this may have waited for work that was cut from the file.
Nanoseconds last_whole_sync(const Trace& trace) {
  const Cut cut = Cut::of(trace);
  Nanoseconds last_end = never;
  for (const Event work : trace.work()) raise(last_end, work.end());
  Nanoseconds limit = util::longest_time;
  for (const Event call : trace.calls()) {
    if (call.end() > cut.last && call.start() < last_end) limit = std::min(limit, call.start() - 1);
  }
  return limit;
}

/// The last time at which some sync or blocking copy began, whatever it waited for.
Nanoseconds last_wait(const Trace& trace, Nanoseconds limit) {
  // An event may be older than the launches before its sync, so this takes a trace with no kernel.
  const bool events_count =
      trace.profile().work.drained_by_event_syncs && trace.of(Kind::kernel).empty();
  Nanoseconds last = never;
  for (const Event call : trace.calls()) {
    if (call.start() > limit) continue;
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
                                         const Devices& devices, Nanoseconds last_wait) {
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
  if (used.size() == 1) raise(streams[used.front()], last_wait);
  return streams;
}

}  // namespace

DueWork::DueWork(const Trace& trace)
    : landmarks_(trace.rows().size()),
      rows_are_streams_(!trace.profile().quirks.tids_are_not_streams),
      has_kernels_(!trace.of(Kind::kernel).empty()) {
  const Nanoseconds limit = last_whole_sync(trace);
  std::vector<Sync> syncs = find_syncs(trace);
  std::erase_if(syncs, [&](const Sync& sync) { return sync.call.start() > limit; });
  const Nanoseconds waited = last_wait(trace, limit);
  const Devices devices = drained_devices(trace, syncs);
  streams_ = drained_streams(trace, syncs, devices, waited);
  if (trace.work().empty()) used_streams_ = whole_devices_ = {waited};
  for (const Event work : trace.work()) {
    const Nanoseconds drained = streams_[work.row_id()];
    used_streams_.include(drained);
    whole_devices_.include(devices.at(work.row().process));
    raise(busy_until_.try_emplace(drained, never).first->second, work.end());
    if (const Event launch = work.parent()) {
      raise(last_with_work_[site_of(launch)], launch.start());
      by_site_[site_of(launch)].include(drained);
      by_thread_[launch.row_id()].include(drained);
    }
  }
  Nanoseconds busy = never;
  for (auto& [drained, until] : busy_until_) until = busy = std::max(busy, until);
  for (std::size_t row = 0; row < landmarks_.size(); ++row) {
    for (const Event slice : trace.host_slices(row)) {
      if (slice.has_work() || slice.role() == Role::stream_wait) landmarks_[row].push_back(slice);
    }
  }
}

DueWork::Site DueWork::site_of(Event launch) {
  return {launch.row_id(), launch.label_id(), (launch.op() ? launch.op() : launch).label_id()};
}

std::vector<Event>::const_iterator DueWork::next_landmark(Event launch) const {
  return std::ranges::upper_bound(landmarks_[launch.row_id()], launch.start(), {}, &Event::start);
}

bool DueWork::meets_backlog(Event launch) const {
  const auto drained = busy_until_.lower_bound(launch.end());
  return drained != busy_until_.begin() && std::prev(drained)->second > launch.start();
}

Nanoseconds DueWork::drained_around(Event launch) const {
  const std::vector<Event>& landmarks = landmarks_[launch.row_id()];
  const auto next = next_landmark(launch);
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

std::vector<Due> DueWork::of_idle(const Violations& launches) const {
  std::vector<Due> dues;
  bool is_any_pending = false;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    const Event launch = launches[index].event;
    Due& due = dues.emplace_back(of(launch));
    if (launch.end() <= whole_devices_.until || !has_kernels_) continue;

    // No sync of the whole device covers it, so its thread may have moved to another stream.
    const auto site = last_with_work_.find(site_of(launch));
    const bool is_known = site != last_with_work_.end();
    const bool site_goes_on = is_known && site->second > launch.start();
    const auto next = next_landmark(launch);
    const bool follows_wait = next != landmarks_[launch.row_id()].begin() && !next[-1].has_work();
    const Event after = index + 1 < launches.size() ? launches[index + 1].event : Event();
    const bool starts_queue =
        !is_known && after && after.row_id() == launch.row_id() && next_landmark(after) == next;
    const bool has_open_stream = launch.end() > used_streams_.until;
    if (due != Due::no && (is_any_pending || meets_backlog(launch))) {
      due = site_goes_on ? Due::unless_on_another_stream : Due::no;
    } else if (due == Due::yes &&
               (follows_wait || starts_queue || (is_known && !site_goes_on && has_open_stream))) {
      due = Due::unless_on_another_stream;
    }
    is_any_pending |= due == Due::no || (due != Due::yes && rows_are_streams_);
  }
  return dues;
}

}  // namespace tracevet::check
