#include "trace/perfetto/packets.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include <fmt/format.h>

#include "trace/json/syntax.hpp"
#include "trace/perfetto/schema.hpp"
#include "util/text.hpp"
#include "util/utf8.hpp"

namespace tracevet::trace::perfetto {
namespace {

using schema::TracePacket;

constexpr char packet_tag = '\n';

/// Other programs' protobuf files can be lists of field 1 too, so this looks for a field that few
/// but Perfetto's have. The packet may be cut short.
bool has_telling_field(std::string_view packet) {
  while (const auto head = FieldHead::at_start_of(packet)) {
    const auto& [number, type, value, bytes] = head->field;
    if (type == WireType::varint &&
        (number == TracePacket::timestamp || number == TracePacket::sequence_id))
      return true;
    if (type == WireType::bytes &&
        (number == TracePacket::track_descriptor || number == TracePacket::compressed_packets ||
         number == TracePacket::zstd_compressed_packets))
      return true;
    packet.remove_prefix(head->size);
    if (type == WireType::bytes) packet.remove_prefix(std::min<std::size_t>(value, packet.size()));
  }
  return false;
}

/// JSON starts with brackets, a quote and a key, all in ASCII.
bool looks_like_text(std::string_view head) {
  const std::string_view start = head.substr(0, 16);
  const bool is_ascii = std::ranges::all_of(
      start, [](unsigned char byte) { return (byte >= ' ' && byte < 0x80) || is_space(byte); });
  return is_ascii || (util::is_utf8(start) && util::trim(start).starts_with("{\""));
}

class PacketStream {
 public:
  using Visit = std::function<void(const Message&, std::uint64_t)>;
  enum class Ending : std::uint8_t { whole, within_packet };

  PacketStream(const Limits& limits, const Visit& visit) : limits_(limits), visit_(visit) {}

  std::uint64_t offset() const { return offset_; }

  Ending read(Lookahead& bytes) {
    while (true) {
      const std::string_view start = bytes.peek(FieldHead::longest);
      if (start.empty()) return Ending::whole;
      if (start.front() != packet_tag) throw Damage("no packet starts here");
      const auto head = FieldHead::at_start_of(start);
      if (!head && start.size() < FieldHead::longest) return Ending::within_packet;
      if (!head || head->field.value > limits_.event_megabytes << 20U) {
        throw Damage(
            fmt::format("the packet claims to be larger than limits.event_megabytes, {} MB",
                        limits_.event_megabytes));
      }
      const std::size_t size = head->size + head->field.value;
      const std::string_view packet = bytes.peek(size).substr(0, size);
      if (packet.size() < size) return Ending::within_packet;
      take(Message(packet.substr(head->size)), size);
      bytes.skip(size);
    }
  }

 private:
  void take(const Message& packet, std::size_t size) {
    if (const auto deflated = packet.bytes(TracePacket::compressed_packets))
      return unpack(*deflated, inflate_zlib);
    if (const auto packed = packet.bytes(TracePacket::zstd_compressed_packets))
      return unpack(*packed, inflate_zstd);
    visit_(packet, offset_);
    offset_ += size;
  }

  void unpack(std::string_view packed, decltype(inflate_zlib)& inflate) {
    if (is_unpacking_) throw Damage("compressed packets are compressed again");
    std::string damage;  // NOLINT(misc-const-correctness): the source writes to it.
    Lookahead bytes(inflate(std::make_unique<Lookahead>(open_bytes(packed)), damage));
    is_unpacking_ = true;
    const Ending ending = read(bytes);
    is_unpacking_ = false;
    if (!damage.empty()) throw Damage(damage);
    if (ending != Ending::whole) throw Damage("compressed packets end within a packet");
  }

  const Limits& limits_;
  const Visit& visit_;
  std::uint64_t offset_ = 0;
  bool is_unpacking_ = false;
};

}  // namespace

bool starts_with_packets(std::string_view head) {
  // A packet's tag is a line break, with which JSON can start too.
  if (looks_like_text(head)) return false;
  while (head.starts_with(packet_tag)) {
    const auto packet = FieldHead::at_start_of(head);
    if (!packet) break;
    const std::string_view content = head.substr(packet->size, packet->field.value);
    if (has_telling_field(content)) return true;
    head.remove_prefix(packet->size + content.size());
  }
  return false;
}

std::uint64_t for_each_packet(Lookahead& bytes, const Limits& limits, Outline& outline,
                              const std::function<void(const Message&, std::uint64_t)>& visit) {
  PacketStream stream(limits, visit);
  try {
    if (stream.read(bytes) == PacketStream::Ending::whole) return stream.offset();
    outline.defects.add(Defect::cut_short, place_at(stream.offset()),
                        "the file ends within this packet");
  } catch (const Damage& damage) {
    outline.defects.add(Defect::damaged_packet, place_at(stream.offset()), damage.what());
  }
  outline.ends_among_events = true;
  return stream.offset();
}

}  // namespace tracevet::trace::perfetto
