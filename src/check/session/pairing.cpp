#include "check/session/pairing.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace tracevet::check {
namespace {

enum class Due : std::uint8_t { never, maybe, always };

/// Kineto keeps what lies wholly inside its window. The worker knows each end of that only to lie
/// within a call, so a record near one may be in or out.
Due due_in(const Session& session, const DeviceRecord& record) {
  const Nanoseconds slack = session.tolerance();
  if (record.start.latest < session.start.earliest - slack ||
      record.end.earliest > session.stop.latest + slack ||
      (record.is_work && !session.asks_for_device))
    return Due::never;

  bool is_inside = record.launched >= session.prepared &&
                   record.start.earliest >= session.start.latest + session.clock_step &&
                   record.end.latest <= session.stop.earliest - session.clock_step;
  for (const auto& [off, on] : session.pauses) {
    if (record.launched > off.latest && record.launched < on.earliest) return Due::never;
    is_inside &= record.end.latest < off.earliest || record.launched > on.latest;
  }
  return is_inside ? Due::always : Due::maybe;
}

/// The events and records that only their times tell apart, each in order of start.
struct Group {
  std::vector<const DeviceRecord*> records;
  std::vector<Event> events;
};

/// A category, and a correlation or else a name and tid.
using GroupKey = std::tuple<std::string_view, std::int64_t, std::string, std::string>;

class Matcher {
 public:
  Matcher(const Journal& journal, const Session* session, const Trace& trace)
      : journal_(journal), session_(session), trace_(trace) {
    for (const Event work : trace.work()) busy_rows_.emplace(work.row().pid, work.row().tid);
  }

  Pairing run() {
    std::map<GroupKey, Group> groups;
    for (const DeviceRecord& record : journal_.records()) {
      if (due(record) != Due::never) groups[key_of(record)].records.push_back(&record);
    }
    const std::vector<bool> is_the_devices = device_labels();
    for (trace::EventId id = 0; id < trace_.size(); ++id) {
      const Event event = trace_[id];
      if (is_the_devices[event.label_id()]) groups[key_of(event)].events.push_back(event);
    }
    for (auto& [key, group] : groups) match(group);

    std::set<std::pair<std::string_view, bool>> seen;
    for (const auto& [record, event] : pairing_.pairs)
      seen.emplace(record->form->category, record->form->is_on_request);
    std::erase_if(pairing_.lost, [&](const DeviceRecord* record) {
      const EventForm& form = *record->form;
      return due(*record) != Due::always ||
             (!is_asked_for(form) && !seen.contains({form.category, form.is_on_request}));
    });
    return std::move(pairing_);
  }

 private:
  std::string text_of(const Pattern& pattern, const DeviceRecord& record) const {
    const auto field = [&](const std::string& name) { return journal_.field(record.entry, name); };
    return pattern.fill({field, &journal_.forms().words}).value_or(Wanted()).text;
  }

  std::string tid_of(const DeviceRecord& record) const {
    return text_of(record.form->row.tid.value_or(Pattern()), record);
  }

  Due due(const DeviceRecord& record) const {
    if (record.form->needs_work &&
        !busy_rows_.contains({text_of(record.form->row.pid, record), tid_of(record)}))
      return Due::never;
    return session_ == nullptr ? Due::maybe : due_in(*session_, record);
  }

  bool is_asked_for(const EventForm& form) const {
    return session_->asks_for_device && !session_->filters_activities && !form.is_on_request;
  }

  GroupKey key_of(const DeviceRecord& record) const {
    const EventForm& form = *record.form;
    if (form.is_correlated) return {form.category, record.entry.correlation(), "", ""};
    return {form.category, 0, text_of(form.name, record), tid_of(record)};
  }

  static GroupKey key_of(Event event) {
    if (event.correlation() != 0) return {event.label().category, event.correlation(), "", ""};
    return {event.label().category, 0, std::string(event.name()), std::string(event.row().tid)};
  }

  /// By label, whether such an event can only come from the device.
  std::vector<bool> device_labels() const {
    std::vector<bool> answers;
    for (const trace::Label& label : trace_.labels()) {
      answers.push_back(
          is_call(label.kind) || is_work(label.kind) || label.kind == Kind::device_wait ||
          std::ranges::count(journal_.forms().events, label.category, &EventForm::category) > 0);
    }
    return answers;
  }

  std::size_t nearest(const std::vector<const DeviceRecord*>& records, Event event) const {
    const Nanoseconds start = util::add_times(base_time_, event.start());
    const auto earliest = [](const DeviceRecord* it) { return it->start.earliest; };
    const auto next = std::ranges::upper_bound(records, start, {}, earliest);
    const bool is_previous =
        next == records.end() || (next != records.begin() && next[-1]->start.distance_to(start) <=
                                                                 next[0]->start.distance_to(start));
    return static_cast<std::size_t>(next - records.begin()) - (is_previous ? 1 : 0);
  }

  void match(Group& group) {
    auto& [records, events] = group;
    if (records.empty()) {
      pairing_.extra.insert(pairing_.extra.end(), events.begin(), events.end());
      return;
    }
    std::ranges::stable_sort(events, {}, &Event::start);
    std::vector<bool> is_taken(records.size());
    for (std::size_t index = 0; index < events.size(); ++index) {
      const Event event = events[index];
      // Where none is missing, order is surer than a time that may be the very thing at fault.
      const std::size_t own = records.size() == events.size() ? index : nearest(records, event);
      if (is_taken[own]) {
        pairing_.repeated.push_back(event);
      } else {
        is_taken[own] = true;
        pairing_.pairs.push_back({records[own], event});
      }
    }
    for (std::size_t index = 0; index < records.size(); ++index) {
      if (!is_taken[index]) pairing_.lost.push_back(records[index]);
    }
  }

  const Journal& journal_;
  const Session* session_;
  const Trace& trace_;
  Nanoseconds base_time_ = base_time_of(trace_);
  std::set<std::pair<std::string, std::string>> busy_rows_;
  Pairing pairing_;
};

}  // namespace

Pairing Pairing::of(const Journal& journal, const Session* session, const Trace& trace) {
  return Matcher(journal, session, trace).run();
}

}  // namespace tracevet::check
