#include "trace/trace.hpp"

#include <algorithm>
#include <map>
#include <ranges>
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
  const auto starts = std::views::iota(std::size_t{0}, columns.size()) |
                      std::views::transform([&](std::size_t id) { return columns.start[id]; });
  const auto is_whole = [](Nanoseconds time) { return time % util::microsecond == 0; };
  if (std::ranges::all_of(starts, is_whole)) return util::microsecond;
  // Microseconds since 1970 with decimals have usually been through a double, which keeps only
  // quarters. Printing the shortest form that reads back then moves them by up to 50 ns more.
  constexpr Nanoseconds year_2001 = 1'000'000'000 * util::second;
  bool has_epoch = false;
  for (const Nanoseconds time : starts) {
    if (time < year_2001) continue;
    if (time % 50 != 0) return 1;
    has_epoch = true;
  }
  return has_epoch ? util::microsecond / 2 : 1;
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
  sort_into_kinds(options.threads);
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
  sort_into_kinds(threads);
  find_window();
  links_ = link_events(*this, threads);
}

/// Labels and rows are numbered afresh, so that a rank costs no more than its own events.
void Trace::copy_events(const MergedRank& rank) {
  using Numbers = std::unordered_map<std::uint32_t, std::uint32_t>;
  Numbers labels;
  Numbers rows;
  std::unordered_map<const Signature*, std::uint32_t> signatures;
  Columns& columns = contents_.columns;
  const auto own_signature = [&](Event event) {
    const auto [known, is_new] = signatures.try_emplace(&event.signature(), signatures.size());
    if (!is_new) return known->second;
    Signature& own = columns.signatures.emplace_back(event.signature());
    own.label = labels.try_emplace(own.label, labels_.size()).first->second;
    if (own.label == labels_.size()) labels_.push_back(event.label());
    own.row = rows.try_emplace(own.row, rows_.size()).first->second;
    if (own.row == rows_.size()) {
      rows_.push_back(event.row());
      rows_.back().pid = own_pids_.add({{}, rank.own_pid(event.row().pid)}).text.second;
    }
    return known->second;
  };
  const auto restore = [](std::int64_t& id, std::int64_t offset) {
    id -= id >= offset ? offset : 0;
  };

  Batch batch;
  for (const Event event : Events(*file_, rank.events)) {
    batch.clear();
    Batch::Entry& copy = batch.events.emplace_back();
    copy = {own_signature(event), 0,
            event.start(),        event.duration(),
            event.correlation(),  event.external_id(),
            event.place()};
    if (event.kind() == Kind::launch_flow) restore(copy.correlation, rank.offsets.flow_id);
    if (event.has(Field::correlation)) restore(copy.correlation, rank.offsets.correlation);
    restore(copy.external_id, rank.offsets.external_id);
    for (const Arg& arg : args_of(*file_, event)) batch.values.push_back(arg.value);
    columns.append(batch);
  }
}

/// The name that each process has from its first `process_name` event.
std::map<std::uint32_t, std::string> Trace::process_names() const {
  const std::vector<TextPair>& labels = contents_.dictionaries->labels.all();
  std::map<std::uint32_t, std::string> names;
  for (EventId id = 0; id < size(); ++id) {
    const Event event = (*this)[id];
    if (event.phase() == 'M' && labels[event.label_id()].second == "process_name")
      names.try_emplace(event.row().process, event.arg("name").text());
  }
  return names;
}

/// A slice with no category takes its process's name for one: some exporters sort them so.
void Trace::name_labels() {
  Columns& columns = contents_.columns;
  Interner& dictionary = contents_.dictionaries->labels;
  const auto is_bare = [](const Signature& signature) {
    return signature.phase == 'X' && !signature.fields.has(Field::category);
  };
  std::map<std::uint32_t, std::string> processes;
  if (count_events(is_bare) > 0) processes = process_names();
  for (Signature& signature : columns.signatures) {
    if (!is_bare(signature)) continue;
    const Row& row = rows_[signature.row];
    const auto named = processes.find(row.process);
    const std::string_view process = named == processes.end() ? row.pid : named->second;
    constexpr std::size_t longest = 64;  // It is copied for each name.
    signature.label =
        dictionary.add({process.substr(0, longest), dictionary.all()[signature.label].second}).id;
  }

  // Parsing ahead can leave labels that no event has.
  labels_.resize(dictionary.all().size());
  for (std::size_t index = 0; index < columns.signatures.size(); ++index) {
    const std::uint32_t id = columns.signatures[index].label;
    if (columns.signature_counts[index] > 0)
      labels_[id] = {dictionary.all()[id].first, dictionary.all()[id].second};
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

void Trace::sort_into_kinds(unsigned threads) {
  Columns& columns = contents_.columns;
  for (Signature& signature : columns.signatures) {
    signature.kind = kind_in_phase(labels_[signature.label].kind, signature.phase);
    signature.role = labels_[signature.label].role;
  }
  kinds_ = KindIndex(columns, threads);
  // PyTorch's Python exporter writes these instants as slices that last to the end.
  for (const Event event : of(Kind::memory)) columns.duration.set_to_zero(event.id());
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
         outline.defects[Defect::trailing_text].items > 0 ||
         outline.defects[Defect::lost_packets].items > 0 || recorded_loss(*file_);
}

bool Trace::omits(std::string_view arg) const {
  return std::ranges::count(file_->contents_.omitted_args, arg) > 0;
}

std::vector<Event> Trace::events_with(const std::function<bool(const Signature&)>& holds) const {
  std::vector<Event> events;
  const std::size_t count = count_events(holds);
  if (count == 0) return events;
  std::vector<std::uint8_t> is_chosen;
  for (std::size_t index = 0; const Signature& signature : contents_.columns.signatures)
    is_chosen.push_back(contents_.columns.signature_counts[index++] > 0 && holds(signature) ? 1
                                                                                            : 0);
  events.reserve(count);
  for (EventId id = 0; events.size() < count; ++id) {
    if (is_chosen[(*this)[id].signature_id()] != 0) events.emplace_back(*this, id);
  }
  return events;
}

Events Trace::of(Kind kind) const { return {*this, kinds_.of(kind)}; }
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
  std::vector<std::string_view> names;
  for (const std::uint32_t id : contents_.dictionaries->keys_in(key_list))
    names.push_back(name_of(*this, ArgKey{id}));
  return names;
}

}  // namespace tracevet::trace
