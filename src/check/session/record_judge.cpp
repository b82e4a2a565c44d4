#include "check/session/record_judge.hpp"

#include <algorithm>

namespace tracevet::check {
namespace {

Wanted integer(std::string text) { return {{std::move(text), trace::JsonType::integer}}; }

bool writes_all(const Session* session, const TracerForms& forms) {
  return session != nullptr && !session->is_exported_by_python &&
         std::pair(session->torch_major, session->torch_minor) >= forms.since;
}

std::string subject_of(Event event, std::string_view field) {
  return fmt::format("{} {}", event.label().category, field);
}

}  // namespace

RecordJudge::RecordJudge(const Journal& journal, const Session* session, const Trace& trace,
                         Mismatches& mismatches)
    : journal_(journal),
      session_(session),
      trace_(trace),
      mismatches_(mismatches),
      is_complete_(writes_all(session, journal.forms())),
      base_time_(base_time_of(trace)),
      names_(trace) {
  for (const Event end : trace.of(Kind::launch_flow)) flows_[end.correlation()].push_back(end);
  for (auto& [id, ends] : flows_) std::ranges::stable_sort(ends, {}, &Event::start);
  for (const Kind kind : {Kind::op, Kind::annotation}) {
    for (const Event slice : trace.of(kind)) profiled_threads_.insert(slice.row().tid);
  }
  for (const EventForm& form : journal.forms().events) {
    for (const auto& [key, choices] : form.args) keys_.emplace(key, trace.key(key));
  }
}

void RecordJudge::check(const DeviceRecord& record, Event event) {
  const EventForm& form = *record.form;
  const PatternSource source = source_of(record.entry, event);
  check_field(form.category, "name", {&form.name, 1}, source,
              Value{std::string(event.name()), trace::JsonType::string}, event);
  check_times(record, event);
  check_row(form.row, source, event);
  if (is_complete_ && form.is_correlated) check_flows(form, event);

  // Some args of work come from its call, which may have been made before the recording.
  const bool has_call = !record.is_work || !form.is_correlated || event.parent();
  for (const auto& [key, choices] : form.args) {
    std::optional<Value> found = Value::of(event.arg(keys_.at(key)));
    if (key == "External id" && event.external_id() != 0)
      found = integer(std::to_string(event.external_id()));
    if (found || has_call) check_field(form.category, key, choices, source, found, event);
  }
}

void RecordJudge::check_header(const model::Json& header) {
  if (session_ == nullptr || !session_->asks_for_device || session_->is_exported_by_python) return;
  check_object("header", journal_.forms().header, journal_.library(), header);

  const std::vector<Event>& devices = journal_.devices();
  const model::Json listed = header.value("deviceProperties", model::Json::array());
  if (!listed.is_array() || listed.size() != devices.size()) {
    return mismatches_.add(wrong_field, "header deviceProperties", {},
                           fmt::format("it lists {}, not {}",
                                       util::count_of(listed.size(), "device"), devices.size()));
  }
  for (std::size_t index = 0; index < devices.size(); ++index)
    check_object("deviceProperties", journal_.forms().device, devices[index], listed.at(index));
}

PatternSource RecordJudge::source_of(Event entry, Event event) const {
  const auto field = [this, entry, event](const std::string& name) -> std::optional<Wanted> {
    if (auto own = journal_.field(entry, name); own || !event) return own;
    if (name == "row") return integer(std::string(event.row().tid));
    if (name.starts_with("operator")) return link_of(event, name == "operator_or_correlation");
    if (name != "process_name") return std::nullopt;
    if (session_ == nullptr || !is_known(session_->process_name)) return Wanted::anything();
    return Wanted{{session_->process_name, trace::JsonType::string}};
  };
  return {field, &journal_.forms().words, base_time_, event ? event.duration() : 0};
}

/// The operator is found by how slices nest, since the device knows only the id that it was given.
std::optional<Wanted> RecordJudge::link_of(Event event, bool or_correlation) const {
  const Events calls = trace_.calls_with(event.correlation());
  if (calls.empty())
    return event.external_id() == 0 ? std::nullopt : std::optional(Wanted::anything());
  if (const Event op = calls.front().op()) return integer(std::to_string(op.external_id()));
  if (or_correlation) return integer(std::to_string(event.correlation()));
  return std::nullopt;
}

void RecordJudge::check_times(const DeviceRecord& record, Event event) {
  const Nanoseconds slack = session_ == nullptr ? util::millisecond : session_->tolerance();
  const Nanoseconds start = util::add_times(base_time_, event.start());
  if (const Nanoseconds distance = record.start.distance_to(start); distance > slack) {
    mismatches_.add(wrong_time, subject_of(event, "ts"), event,
                    fmt::format("{} too {}", util::format_duration(distance),
                                start < record.start.earliest ? "early" : "late"));
  }
  if (record.form->time != EventForm::Time::span) return;

  const Moment length{util::add_times(record.end.earliest, -record.start.latest),
                      util::add_times(record.end.latest, -record.start.earliest)};
  // The profiler calibrates the rate of its clock, and the processor may read one out of order.
  constexpr Nanoseconds jitter = 200;
  const Nanoseconds step = session_ == nullptr ? 0 : session_->clock_step;
  if (length.distance_to(event.duration()) <= jitter + (length.latest / 500) + step) return;
  mismatches_.add(wrong_time, subject_of(event, "dur"), event,
                  fmt::format("{}, not {}", util::format_duration(event.duration()),
                              util::format_duration(length.latest)));
}

void RecordJudge::check_row(const RowForm& form, const PatternSource& source, Event event) {
  const trace::Row& row = event.row();
  const std::string_view category = event.label().category;
  check_field(category, "pid", {&form.pid, 1}, source, Value{std::string(row.pid)}, event);

  // Waits have not always had rows of their own.
  if (form.tid && (is_complete_ || event.kind() != Kind::device_wait)) {
    std::vector<Pattern> choices{*form.tid};
    const std::string thread = form.tid->fill(source).value_or(Wanted()).text;
    if (form.unprofiled_tid && !profiled_threads_.contains(thread))
      choices.push_back(*form.unprofiled_tid);
    if (thread != row.tid)
      check_field(category, "tid", choices, source, Value{std::string(row.tid)}, event);
  }
  if (form.one_for_each) {
    const std::string queue = form.one_for_each->fill(source).value_or(Wanted()).text;
    const bool is_split =
        row_of_queue_.try_emplace(queue, event.row_id()).first->second != event.row_id();
    if (is_split || queue_of_row_.try_emplace(event.row_id(), queue).first->second != queue) {
      mismatches_.add(wrong_field, subject_of(event, "tid"), event,
                      is_split ? "its stream has another row too" : "another stream has its row");
    }
  }
  if (!is_complete_ || !named_rows_.emplace(&form, event.row_id()).second) return;
  for (const auto& [key, pattern] : form.names)
    names_.check(row, form.role, key, pattern.fill(source).value_or(Wanted()), mismatches_);
}

void RecordJudge::check_flows(const EventForm& form, Event event) {
  const auto ends =
      std::ranges::equal_range(flows_[event.correlation()], event.start(), {}, &Event::start);
  const auto check_end = [&](char phase, std::string_view field, std::ptrdiff_t wanted) {
    const auto found = std::ranges::count_if(ends, [&](Event end) {
      return end.phase() == phase && end.row_id() == event.row_id() && end.name() == "ac2g" &&
             end.label().category == "ac2g";
    });
    if (found == wanted) return;
    mismatches_.add(wrong_flow, subject_of(event, field), event,
                    fmt::format("it has {}, not {}", found, wanted));
  };
  check_end('s', "flow start", util::any_matches(form.starts_flow, event.name()) ? 1 : 0);
  // Kineto also finishes a flow on each call that starts none, which does no harm.
  if (form.finishes_flow) check_end('f', "flow finish", 1);
}

void RecordJudge::check_object(const std::string& owner, const FieldPatterns& fields, Event entry,
                               const model::Json& object) {
  for (const auto& [key, choices] : fields) {
    const auto found =
        object.contains(key) ? std::optional(Value::of(object.at(key))) : std::nullopt;
    check_field(owner, key, choices, source_of(entry, {}), found, {});
  }
}

void RecordJudge::check_field(std::string_view owner, std::string_view key,
                              std::span<const Pattern> choices, const PatternSource& source,
                              const std::optional<Value>& found, Event event) {
  if (!found && !is_complete_) return;
  for (const Pattern& choice : choices) {
    // A pattern that cannot be filled in wants the field to be absent.
    const std::optional<Wanted> wanted = choice.fill(source);
    if (wanted && found ? admits(*wanted, *found) : !wanted && (!found || !is_complete_)) return;
  }
  const std::optional<Wanted> wanted = choices.front().fill(source);
  mismatches_.add(found ? wrong_field : missing_field, fmt::format("{} {}", owner, key), event,
                  fmt::format("{}, not {}", found ? found->shown() : "absent",
                              wanted ? wanted->shown() : "absent"));
}

bool RecordJudge::admits(const Wanted& wanted, const Value& found) {
  if (wanted.type != trace::JsonType::array && wanted.type != trace::JsonType::object)
    return wanted.admits(found);
  if (found.type != wanted.type) return false;
  std::string both = wanted.text + found.text;
  return agreed_.contains(both) || (wanted.admits(found) && agreed_.insert(std::move(both)).second);
}

}  // namespace tracevet::check
