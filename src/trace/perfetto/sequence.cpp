#include "trace/perfetto/sequence.hpp"

#include <utility>

#include "trace/perfetto/schema.hpp"
#include "util/utf8.hpp"

namespace tracevet::trace::perfetto {
namespace {

constexpr std::uint64_t state_cleared_flag = 1;
constexpr std::uint64_t needs_state_flag = 2;
constexpr std::uint64_t compute_category = 2;

bool has_flag(const Message& packet, std::uint64_t flag) {
  return (packet.number(schema::TracePacket::sequence_flags).value_or(0) & flag) != 0;
}

}  // namespace

std::string text_of(const Message& message, std::uint32_t number) {
  return util::valid_utf8(message.bytes(number).value_or(""));
}

void GpuCounterSet::add(const Message& descriptor) {
  descriptor.for_each_message(schema::GpuCounterDescriptor::specs, [&](const Message& spec) {
    names.define(spec.number(schema::GpuCounter::id).value_or(0),
                 text_of(spec, schema::GpuCounter::name));
  });
}

void IncrementalState::learn(const Message& packet) {
  using schema::Interned;
  using schema::InternedData;
  if (packet.has(schema::TracePacket::defaults)) {
    const Message defaults = packet.message(schema::TracePacket::defaults);
    default_clock = defaults.number(schema::PacketDefaults::timestamp_clock_id);
    default_track = defaults.message(schema::PacketDefaults::track_event_defaults)
                        .number(schema::TrackEvent::track_uuid)
                        .value_or(0);
  }
  if (!packet.has(schema::TracePacket::interned_data)) return;

  const Message data = packet.message(schema::TracePacket::interned_data);
  const auto fill = [&](auto& table, std::uint32_t number, const auto& entry_of) {
    data.for_each_message(number, [&](const Message& entry) {
      table.define(entry.number(Interned::iid).value_or(0), entry_of(entry));
    });
  };
  const auto name_in = [](const Message& entry) { return text_of(entry, Interned::name); };
  fill(categories, InternedData::event_categories, name_in);
  fill(names, InternedData::event_names, name_in);
  fill(annotation_names, InternedData::annotation_names, name_in);
  fill(annotation_strings, InternedData::annotation_strings, name_in);
  fill(compute_arg_names, InternedData::compute_arg_names, name_in);
  fill(kernels, InternedData::compute_kernels, [](const Message& entry) {
    return text_of(entry,
                   entry.has(Interned::demangled_name) ? Interned::demangled_name : Interned::name);
  });
  fill(gpu_specifications, InternedData::gpu_specifications, [&](const Message& entry) {
    return GpuSpecification{name_in(entry),
                            entry.number(Interned::stage_category) == compute_category};
  });
  fill(gpu_counters, InternedData::gpu_counter_descriptors, [](const Message& entry) {
    GpuCounterSet counters{.gpu = entry.signed_number(Interned::gpu_id).value_or(0)};
    counters.add(entry.message(Interned::counter_descriptor));
    return counters;
  });
}

Sequence::Health Sequence::advance(const Message& packet) {
  using schema::TracePacket;
  // A writer's first packet always says that the one before it was dropped.
  const bool follows_drop = std::exchange(has_begun_, true) &&
                            packet.number(TracePacket::previous_packet_dropped).value_or(0) != 0;
  if (follows_drop) is_state_whole_ = false;
  if (has_flag(packet, state_cleared_flag) ||
      packet.number(TracePacket::incremental_state_cleared).value_or(0) != 0) {
    state = {};
    is_state_whole_ = true;
  }
  if (can_read(packet)) state.learn(packet);

  // A ring buffer overwrites the start of a sequence, and marks nothing.
  const bool is_loss = follows_drop || (!can_read(packet) && !is_loss_told_);
  is_loss_told_ = (is_loss_told_ || is_loss) && !is_state_whole_;
  return is_loss ? Health::follows_loss : Health::whole;
}

bool Sequence::can_read(const Message& packet) const {
  return is_state_whole_ || !has_flag(packet, needs_state_flag);
}

}  // namespace tracevet::trace::perfetto
