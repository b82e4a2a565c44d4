#include "trace/perfetto/track_events.hpp"

#include <algorithm>
#include <utility>

#include "trace/perfetto/pytorch.hpp"
#include "trace/perfetto/schema.hpp"
#include "util/text.hpp"
#include "util/utf8.hpp"

namespace tracevet::trace::perfetto {
namespace {

using schema::LegacyEvent;
using schema::TrackEvent;

/// As in JSON, or 0 for a type of event that has no phase there.
char phase_of(const Message& event, const Message& legacy) {
  constexpr std::string_view by_type("\0BEiC", 5);
  const std::uint64_t type = event.number(TrackEvent::type).value_or(0);
  if (type != 0) return type < by_type.size() ? by_type[type] : '\0';
  return static_cast<char>(legacy.number(LegacyEvent::phase).value_or(0));
}

Nanoseconds from_microseconds(std::int64_t time) {
  constexpr std::int64_t longest = util::longest_time / util::microsecond;
  return std::clamp(time, -longest, longest) * util::microsecond;
}

std::string name_of(const Message& event, const Message& legacy, const IncrementalState& state) {
  auto iid = event.number(TrackEvent::name_iid);
  if (!iid) iid = legacy.number(LegacyEvent::name_iid);
  return iid ? state.names[*iid] : text_of(event, TrackEvent::name);
}

std::string category_of(const Message& event, const IncrementalState& state) {
  std::vector<std::string> categories;
  for (const std::uint64_t iid : event.numbers(TrackEvent::category_iids))
    categories.push_back(state.categories[iid]);
  event.for_each_bytes(TrackEvent::categories, [&](std::string_view name) {
    categories.push_back(util::valid_utf8(name));
  });
  return util::join(categories, ",");
}

bool adds_to_slice(const Message& end) {
  return std::ranges::any_of(
      std::array{TrackEvent::annotations, TrackEvent::flow_ids, TrackEvent::flow_ids_old,
                 TrackEvent::terminating_flow_ids, TrackEvent::terminating_flow_ids_old},
      [&](std::uint32_t field) { return end.has(field); });
}

/// What Chrome's older macros say beside the phase.
void apply_legacy(const Message& legacy, Draft& event) {
  if (event.phase == 'X')
    event.set_duration(
        from_microseconds(legacy.signed_number(LegacyEvent::duration_us).value_or(0)));
  if (legacy.number(LegacyEvent::bind_to_enclosing).value_or(0) != 0)
    event.fields.mark(Field::binding);
  for (const auto field :
       {LegacyEvent::unscoped_id, LegacyEvent::local_id, LegacyEvent::global_id}) {
    const auto id = legacy.signed_number(field);
    if (id) event.fields.mark(Field::id);
    if (id && is_flow_phase(event.phase)) event.correlation = *id;
  }
}

}  // namespace

void TrackEventReader::read_descriptor(const Packet& packet) {
  using schema::TrackDescriptor;
  const Message descriptor = packet.message.message(schema::TracePacket::track_descriptor);
  const TrackId id = drafts_.tracks.with_uuid(descriptor.number(TrackDescriptor::uuid).value_or(0));
  if (descriptor.has(TrackDescriptor::thread)) {
    describe_thread(packet, descriptor.message(TrackDescriptor::thread), id);
  } else if (descriptor.has(TrackDescriptor::process)) {
    describe_process(packet, descriptor.message(TrackDescriptor::process), id);
  }
  Track& track = drafts_.tracks[id];
  track.is_described = true;
  track.parent_uuid = descriptor.number(TrackDescriptor::parent_uuid).value_or(track.parent_uuid);
  for (const auto field : {TrackDescriptor::static_name, TrackDescriptor::name}) {
    if (descriptor.has(field)) track.name = text_of(descriptor, field);
  }
  track.counts_in_steps = descriptor.message(TrackDescriptor::counter)
                              .number(schema::CounterDescriptor::is_incremental)
                              .value_or(0) != 0;
  track.total = 0;  // A writer describes a counter again whenever it starts afresh.
}

void TrackEventReader::describe_process(const Packet& packet, const Message& process, TrackId id) {
  using schema::ProcessDescriptor;
  const std::int64_t number = process.signed_number(ProcessDescriptor::pid).value_or(0);
  const std::string pid =
      std::to_string(packet.writer == Writer::pytorch ? pytorch::pid_of(number) : number);
  drafts_.tracks[id].pid = pid;
  if (drafts_.tracks[id].is_described) return;

  const TrackId row = drafts_.tracks.at_row(pid, "0");
  drafts_.add_metadata("process_name", row, packet.offset,
                       {"name", Value::string(text_of(process, ProcessDescriptor::name))});
  if (!process.has(ProcessDescriptor::labels)) return;
  drafts_.add_metadata("process_labels", row, packet.offset,
                       {"labels", Value::string(text_of(process, ProcessDescriptor::labels))});
}

void TrackEventReader::describe_thread(const Packet& packet, const Message& thread, TrackId id) {
  using schema::ThreadDescriptor;
  const std::string name = text_of(thread, ThreadDescriptor::name);
  const std::int64_t pid = thread.signed_number(ThreadDescriptor::pid).value_or(0);
  const std::int64_t tid = thread.signed_number(ThreadDescriptor::tid).value_or(0);
  const bool is_pytorch = packet.writer == Writer::pytorch;
  Track& track = drafts_.tracks[id];
  track.pid = std::to_string(is_pytorch ? pytorch::pid_of(pid) : pid);
  track.tid = std::to_string(is_pytorch ? pytorch::tid_of(tid, name) : tid);
  if (!track.is_described && !name.empty())
    drafts_.add_metadata("thread_name", id, packet.offset, {"name", Value::string(name)});
}

TrackId TrackEventReader::track_of(const Packet& packet, const Message& event,
                                   const Message& legacy) {
  const TrackId id = drafts_.tracks.with_uuid(
      event.number(TrackEvent::track_uuid).value_or(packet.state.default_track));
  const auto pid = legacy.signed_number(LegacyEvent::pid_override);
  const auto tid = legacy.signed_number(LegacyEvent::tid_override);
  if (!pid && !tid) return id;
  return drafts_.tracks.at_row(pid ? std::to_string(*pid) : drafts_.tracks[id].pid.value_or(""),
                               tid ? std::to_string(*tid) : drafts_.tracks[id].tid.value_or(""));
}

void TrackEventReader::read_event(const Packet& packet) {
  const Message event = packet.message.message(schema::TracePacket::track_event);
  const Message legacy = event.message(TrackEvent::legacy_event);
  const char phase = phase_of(event, legacy);
  Drafts::Head head{.phase = phase,
                    .track = track_of(packet, event, legacy),
                    .start = packet.time,
                    .offset = packet.offset};
  if (const auto time = event.signed_number(TrackEvent::timestamp_absolute_us))
    head.start = from_microseconds(*time);

  if (phase == 'C' && event.has(TrackEvent::type)) return add_counter(event, head);
  if (phase != 'B' && phase != 'E') {
    if (phase == 0) head.phase = 'i';  // So that the rules tell of an event of no known kind.
    apply_legacy(legacy, drafts_[add_event(packet, event, legacy, head)]);
    return;
  }

  Slices::Mark mark{.time = head.start.value_or(0),
                    .offset = packet.offset,
                    .track = head.track,
                    .edge = phase == 'B' ? Slices::Edge::begin : Slices::Edge::end};
  head.phase = phase == 'B' ? 'X' : '\0';
  try {
    if (phase == 'B' || adds_to_slice(event)) mark.draft = add_event(packet, event, legacy, head);
  } catch (const UndefinedId&) {
    slices_.add(mark);  // The other slices of its track must still get their own ends.
    throw;
  }
  slices_.add(mark);
}

EventId TrackEventReader::add_event(const Packet& packet, const Message& event,
                                    const Message& legacy, Drafts::Head head) {
  const std::string name = name_of(event, legacy, packet.state);
  const std::string category = category_of(event, packet.state);
  Args args = annotations_of(event, packet.state);
  head.name = name;
  if (packet.writer == Writer::pytorch)
    head.category = pytorch::restore_slice(drafts_.tracks[head.track], args);
  if (!category.empty()) head.category = category;

  const EventId id = drafts_.add(head, args);
  add_flows(event, id, args);
  return id;
}

void TrackEventReader::add_counter(const Message& event, Drafts::Head head) {
  const auto whole = event.signed_number(TrackEvent::counter_value);
  const double real = event.real(TrackEvent::double_counter_value).value_or(0);
  Track& track = drafts_.tracks[head.track];
  track.total += whole ? static_cast<double>(*whole) : real;
  head.name = track.name;
  const Value sample = whole ? Value::integer(*whole) : Value::real(real);
  drafts_.add(head, {{"value", track.counts_in_steps ? Value::real(track.total) : sample}});
}

void TrackEventReader::add_flows(const Message& event, EventId slice, const Args& args) {
  const auto add = [&](std::uint32_t field, WireType type, bool terminates) {
    for (const std::uint64_t id : event.numbers(field, type)) {
      flows_.add_step({.id = id,
                       .slice = slice,
                       .terminates = terminates,
                       .is_on_stream = find_arg(args, "stream") != nullptr &&
                                       find_arg(args, "device") != nullptr,
                       .has_sequence_number = find_arg(args, "Sequence number") != nullptr});
    }
  };
  add(TrackEvent::flow_ids, WireType::fixed64, false);
  add(TrackEvent::flow_ids_old, WireType::varint, false);
  add(TrackEvent::terminating_flow_ids, WireType::fixed64, true);
  add(TrackEvent::terminating_flow_ids_old, WireType::varint, true);
  for (const std::uint64_t stage :
       event.message(TrackEvent::gpu_correlation).numbers(schema::GpuCorrelation::event_ids))
    flows_.add_submission(slice, stage);
}

}  // namespace tracevet::trace::perfetto
