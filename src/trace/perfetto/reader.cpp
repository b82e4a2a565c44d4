#include "trace/perfetto/reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "trace/perfetto/clocks.hpp"
#include "trace/perfetto/gpu_events.hpp"
#include "trace/perfetto/packets.hpp"
#include "trace/perfetto/pytorch.hpp"
#include "trace/perfetto/schema.hpp"
#include "trace/perfetto/track_events.hpp"

namespace tracevet::trace::perfetto {
namespace {

using schema::TracePacket;

class Reader {
 public:
  Reader(const ReadOptions& options, Contents& contents)
      : limits_(options.limits), contents_(contents), drafts_(*contents.dictionaries, options) {}

  void take(const Message& message, std::uint64_t offset) {
    if (offset == 0) recognise_writer(message);
    const std::uint64_t sequence_id = (message.number(TracePacket::machine_id).value_or(0) << 32U) |
                                      message.number(TracePacket::sequence_id).value_or(0);
    Sequence& sequence = sequences_[sequence_id];
    if (sequence.advance(message) == Sequence::Health::follows_loss)
      outline_.defects.add(Defect::lost_packets, place_at(offset), "before this packet");
    if (!sequence.can_read(message)) return;
    if (message.has(TracePacket::clock_snapshot))
      return clocks_.add_snapshot(message.message(TracePacket::clock_snapshot), sequence_id);
    try {
      read_event({message, sequence.state, offset, time_of(message, sequence_id, sequence.state),
                  writer_});
    } catch (const UndefinedId& id) {
      outline_.defects.add(Defect::undefined_id, place_at(offset), id.what());
      ++outline_.dropped_events;
    }
    limits_.require_room(slices_.size() / 2);
  }

  /// `offset` is where reading stopped.
  void finish(std::uint64_t offset, const Input& input) {
    if (!input.damage().empty() && !outline_.ends_among_events) {
      // Unless the packets show more, the damage to the compression is the whole story.
      outline_.ends_among_events = true;
      if (input.damage().ends_with("ends early")) note_cut(offset, "the file ends here");
    }
    if (writer_ == Writer::pytorch && slices_.come_in_batches()) {
      // It writes the end of every slice and every stage that a call submits.
      const bool is_whole = slices_.pair_in_batches() && !flows_.lacks_last_stages();
      if (!is_whole && !outline_.ends_among_events)
        note_cut(offset, "the file ends here, without packets that earlier ones call for");
    } else {
      slices_.pair_by_time(outline_);
    }
    flows_.write(slices_, outline_);
    if (writer_ == Writer::pytorch) {
      pytorch::restore_external_ids(drafts_, gpu_events_.stages());
      if (!outline_.ends_among_events) pytorch::add_window(drafts_, offset);
    }
    drafts_.move_into(contents_.columns);
  }

 private:
  void recognise_writer(const Message& first_packet) {
    const auto base = pytorch::base_time(first_packet);
    if (!base) return;
    writer_ = Writer::pytorch;
    base_time_ = *base;
    contents_.header.add("\"baseTimeNanoseconds\"", std::to_string(*base));
    contents_.omitted_args.emplace_back(pytorch::omitted_arg);
  }

  std::optional<Nanoseconds> time_of(const Message& message, std::uint64_t sequence_id,
                                     const IncrementalState& state) {
    const auto timestamp = message.number(TracePacket::timestamp);
    // Descriptors carry times that nothing needs, on clocks that may not be defined yet.
    if (!timestamp || message.has(TracePacket::track_descriptor)) return std::nullopt;
    const std::uint64_t clock = message.number(TracePacket::timestamp_clock_id)
                                    .value_or(state.default_clock.value_or(Clocks::boot_time));
    const auto time =
        static_cast<Nanoseconds>(clocks_.convert(clock, sequence_id, *timestamp) - base_time_);
    // Like Kineto, PyTorch writes 0 in JSON for a time before the base.
    return std::clamp(time, writer_ == Writer::pytorch ? 0 : -util::longest_time,
                      util::longest_time);
  }

  void read_event(const Packet& packet) {
    const Message& message = packet.message;
    if (message.has(TracePacket::track_event)) track_events_.read_event(packet);
    if (message.has(TracePacket::track_descriptor)) track_events_.read_descriptor(packet);
    if (message.has(TracePacket::gpu_render_stage_event)) gpu_events_.read_render_stage(packet);
    if (message.has(TracePacket::gpu_counter_event)) gpu_events_.read_counters(packet);
  }

  void note_cut(std::uint64_t offset, std::string text) {
    outline_.defects.add(Defect::cut_short, place_at(offset), std::move(text));
    outline_.ends_among_events = true;
  }

  const Limits& limits_;
  Contents& contents_;
  Outline& outline_ = contents_.outline;
  Writer writer_ = Writer::unknown;
  std::uint64_t base_time_ = 0;
  std::unordered_map<std::uint64_t, Sequence> sequences_;
  Clocks clocks_;
  Drafts drafts_;
  Slices slices_{drafts_};
  Flows flows_{drafts_};
  TrackEventReader track_events_{drafts_, slices_, flows_};
  GpuEventReader gpu_events_{drafts_, flows_};
};

}  // namespace

bool is_trace(Input& input) {
  // The tracing service starts with its configuration, and marks a packet only at the end.
  constexpr std::size_t head_size = 64 << 10;
  Lookahead& bytes = input.bytes();
  return input.encoding() == Encoding::utf8 && bytes.peek(1).starts_with('\n') &&
         starts_with_packets(bytes.peek(head_size).substr(0, head_size));
}

bool keeps_arg_of_work(std::string_view key) {
  static const util::Globs kept{
      "correlation",     "device",      "context",  "stream",
      "original_stream", "grid",        "block",    "registers per thread",
      "priority",        "queued",      "channel*", "bytes",
      "value",           "memory kind", "graph id", "graph node id",
      "host fn*"};
  return util::any_matches(kept, key);
}

void read(Input& input, const ReadOptions& options, Contents& contents) {
  contents.outline.format = Format::perfetto;
  contents.outline.is_blank = false;
  Reader reader(options, contents);
  const std::uint64_t end = for_each_packet(
      input.bytes(), options.limits, contents.outline,
      [&](const Message& packet, std::uint64_t offset) { reader.take(packet, offset); });
  reader.finish(end, input);
}

}  // namespace tracevet::trace::perfetto
