#include "trace/perfetto/drafts.hpp"

#include <algorithm>

#include "trace/perfetto/packets.hpp"

namespace tracevet::trace::perfetto {

void Draft::set_duration(Nanoseconds length) {
  duration = std::clamp(length, -util::longest_time, util::longest_time);
  fields.mark(Field::duration);
}

Drafts::Drafts(Dictionaries& dictionaries, const ReadOptions& options)
    : dictionaries_(dictionaries),
      limits_(options.limits),
      encoder_(dictionaries, options.wanted_args) {}

EventId Drafts::add(const Head& head, const Args& args) {
  limits_.require_room(events_.size() + 1);
  Draft& event = events_.emplace_back();
  event = {.start = head.start.value_or(0),
           .offset = head.offset,
           .first_arg = args_.size(),
           .label = encoder_.label(head.category.value_or(""), head.name),
           .track = head.track,
           .phase = head.phase};
  for (const Field field : {Field::event, Field::phase, Field::name, Field::pid, Field::tid})
    event.fields.mark(field);
  if (head.category) event.fields.mark(Field::category);
  if (head.start) event.fields.mark(Field::start);

  keys_.clear();
  for (const NamedValue& arg : args) add_arg(event, arg);
  event.key_list = encoder_.key_list(keys_);
  return size() - 1;
}

void Drafts::add_arg(Draft& event, const NamedValue& arg) {
  const auto& [type, number, text] = arg.value;
  event.fields.mark(Field::args);
  if (const auto field = field_of_arg(arg.key)) {
    (field == Field::correlation ? event.correlation : event.external_id) = number;
    event.fields.mark(*field, type == JsonType::integer);
    return;
  }
  const std::uint32_t key = keys_.emplace_back(encoder_.key(arg.key));
  if (!encoder_.is_wanted(key)) return;
  const bool is_number =
      type == JsonType::boolean || type == JsonType::integer || type == JsonType::real;
  args_.push_back({key, type, is_number ? number : encoder_.value(text)});
  ++event.arg_count;
}

void Drafts::add_metadata(std::string_view name, TrackId track, std::uint64_t offset,
                          NamedValue arg) {
  add({.phase = 'M', .name = name, .track = track, .offset = offset}, {std::move(arg)});
}

void Drafts::add_flow_end(char phase, std::string_view category, std::int64_t id, EventId slice,
                          Nanoseconds time) {
  // Findings tell events apart by their places, so this is not quite that of its slice's packet.
  const std::uint64_t offset = events_[slice].offset + 1;
  Draft& end = events_[add({phase, category, category, events_[slice].track, time, offset})];
  end.correlation = id;
  end.fields.mark(Field::id);
  if (phase == 'f') end.fields.mark(Field::binding);
}

void Drafts::merge_args(EventId slice, EventId other) {
  Draft& all = events_[slice];
  const Draft& more = events_[other];
  if (more.fields.has(Field::correlation)) all.correlation = more.correlation;
  if (more.fields.has(Field::external_id)) all.external_id = more.external_id;
  for (const Field field : {Field::args, Field::correlation, Field::external_id}) {
    if (more.fields.has(field)) all.fields.mark(field, more.fields.is_valid(field));
  }

  keys_ = dictionaries_.keys_in(all.key_list);
  std::ranges::copy(dictionaries_.keys_in(more.key_list), std::back_inserter(keys_));
  all.key_list = encoder_.key_list(keys_);

  const std::uint64_t first = args_.size();
  for (const Draft& part : {all, more}) {
    for (std::uint32_t index = 0; index < part.arg_count; ++index)
      args_.push_back(args_[part.first_arg + index]);
  }
  all.first_arg = first;
  all.arg_count += more.arg_count;
}

void Drafts::move_into(Columns& columns) {
  const auto rows = tracks.rows();
  std::vector<Arg> kept;
  Batch batch;
  for (; !events_.empty(); events_.pop_front()) {
    const Draft& event = events_.front();
    if (event.phase == 0) continue;
    const auto& [pid, tid] = rows[event.track];
    const EventRecord record{.phase = event.phase,
                             .fields = event.fields,
                             .label = event.label,
                             .row = encoder_.row(pid, tid),
                             .key_list = event.key_list,
                             .start = event.start,
                             .duration = event.duration,
                             .correlation = event.correlation,
                             .external_id = event.external_id,
                             .place = place_at(event.offset)};
    const auto first = args_.begin() + static_cast<std::ptrdiff_t>(event.first_arg);
    kept.assign(first, first + event.arg_count);
    batch.add(encoder_.signature(record, kept), record, kept);
    constexpr std::size_t batch_size = 1024;
    if (batch.events.size() < batch_size) continue;
    columns.append(batch);
    batch.clear();
  }
  columns.append(batch);
}

}  // namespace tracevet::trace::perfetto
