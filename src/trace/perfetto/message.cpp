#include "trace/perfetto/message.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>

namespace tracevet::trace::perfetto {
namespace {

using google::protobuf::io::CodedInputStream;

/// Limits keep a packet far below 2 GB.
CodedInputStream stream_of(std::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

bool read_value(CodedInputStream& stream, WireType type, std::uint64_t& value) {
  if (type == WireType::varint || type == WireType::bytes) return stream.ReadVarint64(&value);
  if (type == WireType::fixed64) return stream.ReadLittleEndian64(&value);
  std::uint32_t narrow = 0;
  const bool is_read = type == WireType::fixed32 && stream.ReadLittleEndian32(&narrow);
  value = narrow;
  return is_read;
}

bool read_head(CodedInputStream& stream, WireField& field) {
  const std::uint32_t tag = stream.ReadTagNoLastTag();
  field.number = tag >> 3U;
  field.type = static_cast<WireType>(tag & 7U);
  return field.number != 0 && read_value(stream, field.type, field.value);
}

std::uint64_t filter_bit(std::uint32_t number) { return std::uint64_t{1} << (number % 64); }

}  // namespace

UndefinedId::UndefinedId(std::string_view noun, std::uint64_t id)
    : std::runtime_error(fmt::format("there is no {} {}", noun, id)) {}

std::optional<FieldHead> FieldHead::at_start_of(std::string_view bytes) {
  CodedInputStream stream = stream_of(bytes.substr(0, longest));
  FieldHead head;
  if (!read_head(stream, head.field)) return std::nullopt;
  head.size = stream.CurrentPosition();
  return head;
}

Message::Message(std::string_view bytes) : encoded_(bytes) {
  if (bytes.empty()) return;
  fields_.reserve(std::min<std::size_t>(bytes.size() / 2, 24));
  CodedInputStream stream = stream_of(bytes);
  while (stream.CurrentPosition() < std::ssize(bytes)) {
    WireField& field = fields_.emplace_back();
    if (!read_head(stream, field)) throw Damage("a field is malformed");
    filter_ |= filter_bit(field.number);
    if (field.type != WireType::bytes) continue;
    field.bytes = bytes.substr(stream.CurrentPosition(), field.value);
    if (field.bytes.size() < field.value || !stream.Skip(static_cast<int>(field.value)))
      throw Damage(fmt::format("field {} is longer than its message", field.number));
  }
}

WireField Message::require(const WireField& field, WireType type) {
  if (field.type != type) throw Damage(fmt::format("field {} has the wrong type", field.number));
  return field;
}

const WireField* Message::find(std::uint32_t number) const {
  if ((filter_ & filter_bit(number)) == 0) return nullptr;
  const auto found =
      std::ranges::find(fields_.rbegin(), fields_.rend(), number, &WireField::number);
  return found == fields_.rend() ? nullptr : &*found;
}

bool Message::has(std::uint32_t number) const { return find(number) != nullptr; }

std::optional<std::uint64_t> Message::number(std::uint32_t number) const {
  const WireField* field = find(number);
  if (field == nullptr) return std::nullopt;
  return require(*field, WireType::varint).value;
}

std::optional<std::int64_t> Message::signed_number(std::uint32_t number) const {
  const auto value = this->number(number);
  return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
}

std::optional<double> Message::real(std::uint32_t number) const {
  const WireField* field = find(number);
  if (field == nullptr) return std::nullopt;
  return std::bit_cast<double>(require(*field, WireType::fixed64).value);
}

std::optional<std::string_view> Message::bytes(std::uint32_t number) const {
  const WireField* field = find(number);
  if (field == nullptr) return std::nullopt;
  return require(*field, WireType::bytes).bytes;
}

std::vector<std::uint64_t> Message::numbers(std::uint32_t number, WireType type) const {
  std::vector<std::uint64_t> values;
  if (!has(number)) return values;
  for (const WireField& field : fields_) {
    if (field.number != number) continue;
    if (field.type != WireType::bytes) {
      values.push_back(require(field, type).value);
      continue;
    }
    CodedInputStream packed = stream_of(field.bytes);
    while (packed.CurrentPosition() < std::ssize(field.bytes)) {
      if (!read_value(packed, type, values.emplace_back()))
        throw Damage(fmt::format("the list in field {} is malformed", number));
    }
  }
  return values;
}

}  // namespace tracevet::trace::perfetto
