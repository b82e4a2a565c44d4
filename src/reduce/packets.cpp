#include "reduce/packets.hpp"

#include <deque>

#include "reduce/rewriter.hpp"
#include "trace/perfetto/packets.hpp"
#include "trace/perfetto/schema.hpp"

namespace tracevet::reduce {
namespace {

using trace::perfetto::FieldHead;
using trace::perfetto::WireType;

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes + static_cast<char>(number);
}

std::string tag_of(std::uint32_t number, WireType type) {
  return varint((std::uint64_t{number} << 3U) | static_cast<unsigned>(type));
}

std::string field_of_bytes(std::uint32_t number, std::string_view bytes) {
  return tag_of(number, WireType::bytes) + varint(bytes.size()) + std::string(bytes);
}

std::string with_value_one(const trace::perfetto::WireField& field) {
  const std::size_t zeros = field.type == WireType::fixed64   ? 7
                            : field.type == WireType::fixed32 ? 3
                                                              : 0;
  return tag_of(field.number, field.type) + '\1' + std::string(zeros, '\0');
}

/// Of the field at the start. It is 0 unless that is valid and whole.
std::size_t size_of_field(std::string_view bytes) {
  const auto head = FieldHead::at_start_of(bytes);
  if (!head) return 0;
  if (head->field.type != WireType::bytes) return head->size;
  return head->field.value <= bytes.size() - head->size ? head->size + head->field.value : 0;
}

/// Bytes that are wrong as these are, and say nothing else.
std::string stand_in_for_damage(std::string_view bytes, bool is_between_packets) {
  const auto head = FieldHead::at_start_of(bytes);
  const std::string own_head(head ? bytes.substr(0, head->size) : "");
  if (!is_between_packets) return head ? own_head : std::string(1, '\0');
  // By this packet a reader knows the format, which the damaged one may have been the first to
  // show.
  const std::string sign = "\n\x02\x50\x01";
  if (!bytes.starts_with('\n')) return sign + '\0';
  if (head) return sign + own_head;
  return sign + (bytes.size() < FieldHead::longest ? "\n" : "\n\xff\xff\xff\xff\x07");
}

}  // namespace

BrokenText packets_up_to(std::unique_ptr<trace::Source> file, const trace::Limits& limits,
                         std::uint64_t spot, std::size_t count) {
  trace::Input input(std::move(file));
  trace::Outline outline;
  std::deque<std::string> first;
  std::deque<std::string> last;
  std::string faulty;
  const auto take = [&](const trace::perfetto::Message& message, std::uint64_t offset) {
    if (offset > spot) throw trace::perfetto::Damage("nothing more is needed");
    std::string packet = field_of_bytes(trace::perfetto::schema::packet, message.encoded());
    if (offset == spot) {
      faulty = std::move(packet);
    } else {
      (first.size() < count ? first : last).push_back(std::move(packet));
      if (last.size() > count) last.pop_front();
    }
  };
  trace::perfetto::for_each_packet(input.bytes(), limits, outline, take);
  if (faulty.empty()) {
    // Reading has stopped in front of what is at fault. If that is nothing, the file was cut here.
    const std::string_view rest = input.bytes().peek(limits.event_megabytes << 20U);
    constexpr std::size_t enough_of_damage = 64;
    const std::size_t whole = rest.starts_with('\n') ? size_of_field(rest) : 0;
    faulty = rest.empty() ? "\n" : rest.substr(0, whole == 0 ? enough_of_damage : whole);
  }

  BrokenText broken{.part = BrokenText::Part::packets};
  for (const auto* packets : {&first, &last}) {
    for (const std::string& packet : *packets) broken.text += packet;
  }
  broken.spot = broken.text.size() + 1;
  broken.text += faulty;
  return broken;
}

std::vector<std::string_view> split_packets(std::string_view bytes) {
  std::vector<std::string_view> packets;
  while (!bytes.empty()) {
    const std::size_t size = bytes.starts_with('\n') ? size_of_field(bytes) : 0;
    packets.push_back(size == 0 ? bytes : bytes.substr(0, size));
    bytes.remove_prefix(packets.back().size());
  }
  return packets;
}

std::string Rewriter::rewrite_message(std::string_view bytes, const std::string& path) {
  std::string result;
  while (!bytes.empty()) {
    const std::size_t size = path.empty() && !bytes.starts_with('\n') ? 0 : size_of_field(bytes);
    if (size == 0) return result + stand_in_for_damage(bytes, path.empty());
    const FieldHead head = FieldHead::at_start_of(bytes).value_or(FieldHead());
    const std::string whole(bytes.substr(0, size));
    bytes.remove_prefix(size);

    const std::string own = fmt::format("{}/{}", path, head.field.number);
    const FieldClass field_class = known_.class_of_field(own);
    if (field_class == FieldClass::unknown ||
        (field_class == FieldClass::number) == (head.field.type == WireType::bytes)) {
      // If the failure needs the field, then it needs it to be there or to be undecodable.
      const bool has_content = head.field.type == WireType::bytes;
      result += if_needed(has_content ? field_of_bytes(head.field.number, "\xff")
                                      : with_value_one(head.field));
    } else if (field_class == FieldClass::number) {
      result += whole;
    } else {
      const std::string content = whole.substr(head.size);
      result += field_of_bytes(head.field.number, field_class == FieldClass::message
                                                      ? rewrite_message(content, own)
                                                      : rewrite_text("name", content));
    }
  }
  return result;
}

}  // namespace tracevet::reduce
