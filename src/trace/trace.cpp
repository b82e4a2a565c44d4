#include "trace/trace.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>

#include "trace/args.hpp"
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

/// Adds what it takes to tell processes and merged ranks apart.
ReadOptions with_own_args(ReadOptions options) {
  options.wanted_args.insert(options.wanted_args.end(), {"name", std::string(rank_arg), "device"});
  return options;
}

}  // namespace

Trace::Trace(std::unique_ptr<Source> file, const backend::Registry& registry,
             const ReadOptions& options)
    : wanted_args_(with_own_args(options).wanted_args),
      contents_(read_contents(std::move(file), with_own_args(options))),
      classifier_(registry.classifier()),
      resolution_(resolution_of(contents_.columns)) {
  name_rows();
  name_labels();
  apply(registry.common());
  apply(registry.recognise(evidence()));
  sort_into_kinds();
  find_window();
  find_ranks();
  links_ = link_events(*this, options.threads);
}

Trace::Trace(const Trace& file, const MergedRank& rank, unsigned threads)
    : file_(&file),
      wanted_args_(file.wanted_args_),
      contents_{.dictionaries = file.contents_.dictionaries},
      classifier_(file.classifier_),
      profile_(file.profile_),
      resolution_(file.resolution_),
      correlation_offset_(rank.offsets.correlation) {
  copy_events(rank);
  sort_into_kinds();
  find_window();
  links_ = link_events(*this, threads);
}

/// Labels and rows are numbered afresh, so that a rank costs no more than its own events.
void Trace::copy_events(const MergedRank& rank) {
  std::unordered_map<std::uint32_t, std::uint32_t> labels;
  std::unordered_map<std::uint32_t, std::uint32_t> rows;
  const auto restore = [](std::int64_t& id, std::int64_t offset) {
    id -= id >= offset ? offset : 0;
  };
  for (const Event event : Events(*file_, rank.events)) {
    EventRecord record = file_->contents_.columns[event.id()];
    record.label = labels.try_emplace(record.label, labels_.size()).first->second;
    if (record.label == labels_.size()) labels_.push_back(event.label());
    record.row = rows.try_emplace(record.row, rows_.size()).first->second;
    if (record.row == rows_.size()) {
      rows_.push_back(event.row());
      rows_.back().pid = own_pids_.add({{}, rank.own_pid(event.row().pid)}).text.second;
    }
    if (event.kind() == Kind::launch_flow) restore(record.correlation, rank.offsets.flow_id);
    if (event.has(Field::correlation)) restore(record.correlation, rank.offsets.correlation);
    restore(record.external_id, rank.offsets.external_id);
    for (const Arg& arg : args_of(*file_, event)) contents_.columns.args.push_back(arg);
    contents_.columns.add(record);
  }
}

/// A slice with no category takes its process's name for one: some exporters sort them so.
void Trace::name_labels() {
  Columns& columns = contents_.columns;
  Interner& dictionary = contents_.dictionaries->labels;
  const auto is_bare = [&](EventId id) {
    return columns.phase[id] == 'X' &&
           (columns.fields[id].present & FieldStates::bit(Field::category)) == 0;
  };
  std::vector<EventId> bare;
  for (EventId id = 0; id < columns.size(); ++id) {
    if (is_bare(id)) bare.push_back(id);
  }
  std::map<std::uint32_t, std::string> processes;
  const ArgKey name = key("name");
  for (EventId id = 0; id < columns.size() && !bare.empty(); ++id) {
    if (columns.phase[id] == 'M' && dictionary.all()[columns.label[id]].second == "process_name")
      processes.try_emplace((*this)[id].row().process, (*this)[id].arg(name).text());
  }
  for (const EventId id : bare) {
    const Row& row = (*this)[id].row();
    const auto named = processes.find(row.process);
    const std::string_view process = named == processes.end() ? row.pid : named->second;
    constexpr std::size_t longest = 64;  // It is copied for each name.
    columns.label[id] =
        dictionary.add({process.substr(0, longest), dictionary.all()[columns.label[id]].second}).id;
  }

  // Parsing ahead can leave labels that no event has.
  std::vector<std::uint8_t> is_used(dictionary.all().size());
  for (const std::uint32_t id : columns.label) is_used[id] = 1;
  labels_.resize(is_used.size());
  for (std::size_t id = 0; id < labels_.size(); ++id) {
    if (is_used[id] != 0) labels_[id] = {dictionary.all()[id].first, dictionary.all()[id].second};
  }
}

void Trace::apply(const backend::Profile& profile) {
  profile_ = &profile;
  for (Label& label : labels_) {
    const std::optional<Kind> kind = profile.kind_of(label.category, label.name);
    label.is_known = kind.has_value();
    label.kind = kind.value_or(Kind::other);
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
    rows_.push_back({pid, tid, processes.try_emplace(pid, processes.size()).first->second, pid});
  }
}

void Trace::sort_into_kinds() {
  Columns& columns = contents_.columns;
  kinds_.resize(columns.size());
  std::array<std::size_t, backend::kind_names.size()> counts{};
  for (EventId id = 0; id < size(); ++id) {
    kinds_[id] = kind_in_phase(labels_[columns.label[id]].kind, columns.phase[id]);
    ++counts.at(static_cast<std::size_t>(kinds_[id]));
  }
  for (std::size_t kind = 0; kind < counts.size(); ++kind)
    by_kind_.at(kind).reserve(counts.at(kind));
  for (EventId id = 0; id < size(); ++id)
    by_kind_.at(static_cast<std::size_t>(kinds_[id])).push_back(id);
  // PyTorch's Python exporter writes these instants as slices that last to the end.
  for (const Event event : of(Kind::memory)) columns.duration[event.id()] = 0;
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

void Trace::find_ranks() {
  merged_ranks_ = find_merged_ranks(*this);
  if (merged_ranks_.size() > 1) rank_indexes_.resize(size());
  for (std::uint32_t index = 1; index < merged_ranks_.size(); ++index) {
    for (const EventId id : merged_ranks_[index].events) rank_indexes_[id] = index;
  }
}

bool Trace::has_lost_events() const {
  const Outline& outline = file_->contents_.outline;
  return outline.dropped_events > 0 || outline.ends_among_events ||
         outline.defects[Defect::trailing_text].items > 0 || recorded_loss(*file_);
}

Events Trace::of(Kind kind) const { return {*this, by_kind_.at(static_cast<std::size_t>(kind))}; }
Events Trace::calls() const { return {*this, links_.calls}; }
Events Trace::work() const { return {*this, links_.work}; }
Events Trace::host_slices(std::size_t row) const { return {*this, links_.host_slices[row]}; }
Events Trace::device_work(std::size_t row) const { return {*this, links_.device_work[row]}; }
Events Trace::stray_finishes() const { return {*this, links_.stray_finishes}; }
Events Trace::spare_ends() const { return {*this, links_.spare_ends}; }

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

bool Trace::has_key(std::string_view name) const {
  return contents_.dictionaries->keys.find({{}, name}).has_value();
}

std::vector<std::string_view> Trace::keys_in(std::uint32_t key_list) const {
  const std::string_view bytes = contents_.dictionaries->key_lists.all()[key_list].second;
  std::vector<std::string_view> names;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(ArgKey)) {
    ArgKey id{};
    std::memcpy(&id, &bytes[at], sizeof id);
    names.push_back(name_of(*this, id));
  }
  return names;
}

}  // namespace tracevet::trace
