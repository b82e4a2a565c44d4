#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace tracevet::trace::perfetto {

/// The bytes are not what the format allows. It says how, for a finding.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A packet refers to something that no earlier one has defined. It says what, for a finding.
class UndefinedId : public std::runtime_error {
 public:
  UndefinedId(std::string_view noun, std::uint64_t id);
};

enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, bytes = 2, fixed32 = 5 };

struct WireField {
  std::uint32_t number = 0;
  WireType type = WireType::varint;
  std::uint64_t value = 0;  ///< For bytes, how many there are.
  std::string_view bytes;
};

/// The tag and number at the start of some bytes.
struct FieldHead {
  WireField field;  ///< It lacks its bytes.
  std::size_t size = 0;

  static constexpr std::size_t longest = 15;
  /// Empty if it is cut short or not valid.
  static std::optional<FieldHead> at_start_of(std::string_view bytes);
};

/// The fields of one protobuf message, which refer to its bytes. Of a field that occurs twice, the
/// last counts. Whatever is malformed, or is asked for as the wrong type, throws Damage.
class Message {
 public:
  Message() = default;
  explicit Message(std::string_view bytes);

  std::string_view encoded() const { return encoded_; }
  bool has(std::uint32_t number) const;
  std::optional<std::uint64_t> number(std::uint32_t number) const;
  std::optional<std::int64_t> signed_number(std::uint32_t number) const;
  std::optional<double> real(std::uint32_t number) const;
  std::optional<std::string_view> bytes(std::uint32_t number) const;
  /// Empty if there is none.
  Message message(std::uint32_t number) const { return Message(bytes(number).value_or("")); }

  /// A repeated number, packed or not.
  std::vector<std::uint64_t> numbers(std::uint32_t number, WireType type = WireType::varint) const;

  /// Calls `visit` with each occurrence of a repeated string.
  template <typename Visit>
  void for_each_bytes(std::uint32_t number, const Visit& visit) const {
    for (const WireField& field : fields_) {
      if (field.number == number) visit(require(field, WireType::bytes).bytes);
    }
  }

  template <typename Visit>
  void for_each_message(std::uint32_t number, const Visit& visit) const {
    for_each_bytes(number, [&](std::string_view bytes) { visit(Message(bytes)); });
  }

 private:
  static WireField require(const WireField& field, WireType type);
  const WireField* find(std::uint32_t number) const;

  std::string_view encoded_;
  std::vector<WireField> fields_;
  std::uint64_t filter_ = 0;  ///< A bit for each field's number, modulo 64.
};

}  // namespace tracevet::trace::perfetto
