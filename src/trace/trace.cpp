#include "trace/trace.hpp"

#include <algorithm>
#include <map>

#include "trace/event.hpp"
#include "trace/linker.hpp"
#include "trace/repair.hpp"

namespace tracevet::trace {
namespace {

/// A category can mean one thing for a slice, and another for a flow or a counter.
Kind kind_in_phase(Kind kind, char phase) {
  const bool is_flow = kind == Kind::launch_flow || kind == Kind::gradient_flow;
  const bool is_instant =
      kind == Kind::memory || kind == Kind::window_start || kind == Kind::window_end;
  switch (phase) {
    case 'M': return Kind::metadata;
    case 'C': return Kind::counter;
    case 's':
    case 'f': return is_flow ? kind : Kind::other;
    case 'i':
    case 'I': return is_instant ? kind : Kind::other;
    case '\0':  // The phase is at fault, but the event need not look lost as well.
    case 'X': return is_flow ? Kind::other : kind;
    default: return Kind::other;
  }
}

Nanoseconds resolution_of(const Columns& columns) {
  const auto is_whole = [](Nanoseconds time) { return time % util::microsecond == 0; };
  if (std::ranges::all_of(columns.start, is_whole)) return util::microsecond;
  // Microseconds since 1970 with decimals have usually been through a double, which keeps only
  // quarters. Printing the shortest form that reads back then moves them by up to 50 ns more.
  constexpr Nanoseconds year_2001 = 1'000'000'000 * util::second;
  const auto is_rounded_epoch = [](Nanoseconds time) { return time < year_2001 || time % 50 == 0; };
  if (*std::ranges::max_element(columns.start) >= year_2001 &&
      std::ranges::all_of(columns.start, is_rounded_epoch)) {
    return util::microsecond / 2;
  }
  return 1;
}

}  // namespace

Trace::Trace(std::unique_ptr<Source> file, const backend::Registry& registry,
             const ReadOptions& options)
    : contents_(read_contents(std::move(file), options)),
      wanted_args_(options.wanted_args),
      classifier_(registry.classifier()),
      resolution_(resolution_of(contents_.columns)) {
  // Parsing ahead can leave labels that no event has.
  labels_.resize(contents_.dictionaries->labels.all().size());
  for (const std::uint32_t id : contents_.columns.label) {
    const TextPair text = contents_.dictionaries->labels.all()[id];
    labels_[id].category = text.first;
    labels_[id].name = text.second;
  }
  apply(registry.common());
  apply(registry.recognise(evidence()));
  name_rows();
  sort_into_kinds();
  find_window();
  links_ = link_events(*this, options.threads);
}

void Trace::apply(const backend::Profile& profile) {
  profile_ = &profile;
  for (Label& label : labels_) {
    label.kind = profile.kind_of(label.category, label.name);
    label.role = is_call(label.kind) ? profile.role_of(label.name) : Role::none;
    label.starts_flow =
        is_launch(label.role) ||
        (is_call(label.kind) && util::any_matches(profile.flow_starters, label.name));
  }
}

backend::Evidence Trace::evidence() const {
  backend::Evidence evidence;
  for (const Label& label : labels_) {
    evidence.categories.insert(label.category);
    if (is_call(label.kind)) evidence.calls.insert(label.name);
    evidence.has_device_activity |= is_call(label.kind) || is_work(label.kind);
  }
  for (const Header::Entry& entry : header().entries()) evidence.header_keys.insert(entry.path);
  for (const auto name : header().texts("deviceProperties[].name")) evidence.devices.insert(name);
  return evidence;
}

void Trace::name_rows() {
  std::map<std::string_view, std::uint32_t> processes;
  for (const auto& [pid, tid] : contents_.dictionaries->rows.all()) {
    rows_.push_back({pid, tid, processes.try_emplace(pid, processes.size()).first->second});
  }
}

void Trace::sort_into_kinds() {
  Columns& columns = contents_.columns;
  kinds_.resize(columns.size());
  for (EventId id = 0; id < size(); ++id) {
    const Kind kind = kind_in_phase(labels_[columns.label[id]].kind, columns.phase[id]);
    kinds_[id] = kind;
    by_kind_.at(static_cast<std::size_t>(kind)).push_back(id);
    // PyTorch's Python exporter writes these instants as slices that last to the end.
    if (kind == Kind::memory) columns.duration[id] = 0;
  }
}

void Trace::find_window() {
  for (const Kind kind : {Kind::session, Kind::window_end}) {
    for (const Event marker : of(kind)) {
      if (!marker.is_timed()) continue;
      if (kind == Kind::session) {
        window_.start = std::min(window_.start.value_or(marker.start()), marker.start());
      }
      window_.end = std::max(window_.end.value_or(marker.end()), marker.end());
    }
  }
}

bool Trace::has_lost_events() const {
  const Outline& outline = contents_.outline;
  return outline.dropped_events > 0 || outline.ends_among_events ||
         outline.defects[Defect::trailing_text].items > 0 || recorded_loss(*this);
}

Events Trace::of(Kind kind) const { return {*this, by_kind_.at(static_cast<std::size_t>(kind))}; }
Events Trace::calls() const { return {*this, links_.calls}; }
Events Trace::work() const { return {*this, links_.work}; }
Events Trace::host_slices(std::size_t row) const { return {*this, links_.host_slices[row]}; }
Events Trace::device_work(std::size_t row) const { return {*this, links_.device_work[row]}; }
Events Trace::stray_finishes() const { return {*this, links_.stray_finishes}; }

Events Trace::calls_with(std::int64_t correlation) const {
  return calls().between(&Event::correlation, correlation, correlation);
}

Events Trace::waits_with(std::int64_t correlation) const {
  return Events(*this, links_.waits).between(&Event::correlation, correlation, correlation);
}

Events Trace::named_by(std::int64_t external_id) const {
  return Events(*this, links_.by_external_id)
      .between(&Event::external_id, external_id, external_id);
}

ArgKey Trace::key(std::string_view name) const {
  if (!util::any_matches(wanted_args_, name)) {
    throw std::logic_error(fmt::format("the trace was read without the arg '{}'", name));
  }
  return ArgKey{contents_.dictionaries->keys.find({{}, name}).value_or(~std::uint32_t{0})};
}

std::vector<ArgKey> Trace::keys_matching(std::string_view glob) const {
  std::vector<ArgKey> keys;
  const std::vector<TextPair>& all = contents_.dictionaries->keys.all();
  for (std::uint32_t id = 0; id < all.size(); ++id) {
    if (util::glob_matches(glob, all[id].second)) keys.push_back(ArgKey{id});
  }
  return keys;
}

}  // namespace tracevet::trace
