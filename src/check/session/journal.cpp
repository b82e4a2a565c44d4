#include "check/session/journal.hpp"

#include <algorithm>

#include "util/error.hpp"

namespace tracevet::check {
namespace {

Nanoseconds time_in(std::optional<std::int64_t> number) {
  return std::clamp(number.value_or(0), -util::longest_time, util::longest_time);
}

}  // namespace

Journal::Journal(std::unique_ptr<Trace> entries, const model::Json& header)
    : entries_(std::move(entries)) {
  if (!header.contains("tracer") || !header.contains("pid") || entries_->has_lost_events())
    throw util::Error("it is not a whole journal");
  forms_ = TracerForms::of(Value::of(header.at("tracer")).text);
  pid_ = Value::of(header.at("pid")).text;

  for (trace::EventId id = 0; id < entries_->size(); ++id) {
    const Event entry = (*entries_)[id];
    if (entry.label().category == "device") devices_.push_back(entry);
    if (entry.label().category == "library") library_ = entry;
    add_records(entry);
  }
  if (!library_) throw util::Error("it does not describe its tracer");
  std::ranges::stable_sort(records_, {}, [](const DeviceRecord& it) { return it.start.earliest; });
}

void Journal::add_records(Event entry) {
  for (const EventForm& form : forms_.events) {
    if (std::ranges::count(form.entries, entry.label().category) == 0) continue;
    const auto time = [&](const char* name) { return time_in(arg(entry, name).integer()); };
    const Moment start{entry.start(), util::add_times(entry.start(), time("start_slack"))};
    const Moment end{util::add_times(entry.end(), -time("end_slack")), entry.end()};
    const bool is_work = time("launched") != 0;
    records_.push_back({.entry = entry,
                        .form = &form,
                        .start = form.time == EventForm::Time::end ? end : start,
                        .end = form.time == EventForm::Time::start ? start : end,
                        .launched = is_work ? time("launched") : entry.start(),
                        .is_work = is_work});
  }
}

trace::ArgValue Journal::arg(Event entry, const std::string& name) const {
  auto known = keys_.find(name);
  if (known == keys_.end()) known = keys_.emplace(name, entries_->key(name)).first;
  return entry.arg(known->second);
}

std::optional<Wanted> Journal::field(Event entry, const std::string& name) const {
  using trace::JsonType;
  if (auto value = Value::of(arg(entry, name))) return Wanted{std::move(*value)};
  if (name == "name") return Wanted{{std::string(entry.name()), JsonType::string}};
  if (name == "pid") return Wanted{{std::string(entry.row().pid), JsonType::integer}};
  if (name == "tid") return Wanted{{std::string(entry.row().tid), JsonType::integer}};
  if (name == "correlation")
    return Wanted{{std::to_string(entry.correlation()), JsonType::integer}};
  return std::nullopt;
}

Nanoseconds base_time_of(const Trace& trace) {
  return time_in(trace.header().integer("baseTimeNanoseconds"));
}

}  // namespace tracevet::check
