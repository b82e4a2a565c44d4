#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tracevet::trace {

constexpr bool is_space(int character) {
  return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

constexpr bool is_digit(int character) { return character >= '0' && character <= '9'; }

enum class NumberForm : std::uint8_t { invalid, integer, real };

/// JSON sets no bound on a number's size, and neither does this.
constexpr NumberForm number_form(std::string_view token) {
  std::size_t at = token.starts_with('-') ? 1 : 0;
  const auto digits = [&] {
    const std::size_t from = at;
    while (at < token.size() && is_digit(token[at])) ++at;
    return at - from;
  };
  const auto take = [&](char one, char other) {
    const bool found = at < token.size() && (token[at] == one || token[at] == other);
    at += found ? 1 : 0;
    return found;
  };

  const std::size_t whole = digits();
  if (whole == 0 || (whole > 1 && token[at - whole] == '0')) return NumberForm::invalid;
  if (at == token.size()) return NumberForm::integer;
  if (take('.', '.') && digits() == 0) return NumberForm::invalid;
  if (take('e', 'E')) {
    take('+', '-');
    if (digits() == 0) return NumberForm::invalid;
  }
  return at == token.size() ? NumberForm::real : NumberForm::invalid;
}

/// A number as nearly all in a trace are written: no sign, no exponent, and at most 19 digits.
struct PlainNumber {
  std::uint64_t digits = 0;  ///< Without the point.
  std::size_t decimals = 0;
  std::size_t size = 0;  ///< 0 if the token is anything else, valid or not.

  /// Validates and converts in one pass. Eight bytes after the token must be readable.
  [[gnu::always_inline]] static PlainNumber read(const char* token) {
    PlainNumber number;
    const char* next = token;
    const std::size_t whole = number.take_digits(next);
    if (*next == '.') {
      ++next;
      number.decimals = number.take_digits(next);
      if (number.decimals == 0) return {};
    }
    const bool has_ended = *next == ',' || is_space(*next) || *next == ']' || *next == '}';
    if (!has_ended || whole == 0 || whole + number.decimals > 19 || (whole > 1 && *token == '0'))
      return {};
    number.size = next - token;
    return number;
  }

 private:
  [[gnu::always_inline]] std::size_t take_digits(const char*& next) {
    const char* first = next;
    while (take_up_to_eight(next) == 8) continue;
    return next - first;
  }

  /// Appends the digits at `next`, all at once: a loop would mispredict at each number's end.
  [[gnu::always_inline]] unsigned take_up_to_eight(const char*& next) {
    static_assert(std::endian::native == std::endian::little);
    static constexpr std::array<std::uint32_t, 9> scales{
        1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    std::uint64_t lanes = 0;
    std::memcpy(&lanes, next, sizeof lanes);
    lanes ^= 0x3030'3030'3030'3030U;
    const std::uint64_t above_nine =
        ((lanes + 0x7676'7676'7676'7676U) | lanes) & 0x8080'8080'8080'8080U;
    const unsigned count = static_cast<unsigned>(std::countr_zero(above_nine)) / 8;
    if (count == 0) return 0;
    lanes <<= 64 - (8 * count);
    // Neighbouring lanes join: digits into pairs, pairs into fours, and those into eight.
    lanes = ((lanes * ((10U << 8U) + 1)) >> 8U) & 0x00FF'00FF'00FF'00FFU;
    lanes = ((lanes * ((100U << 16U) + 1)) >> 16U) & 0x0000'FFFF'0000'FFFFU;
    lanes = (lanes * ((10'000ULL << 32U) + 1)) >> 32U;
    digits = (digits * scales[count]) + lanes;
    next += count;
    return count;
  }
};

constexpr bool is_literal(std::string_view token) {
  return token == "true" || token == "false" || token == "null";
}

/// Runs over every byte of a trace, so it takes sixteen at a time.
inline std::uint64_t count_newlines(std::string_view text) {
  using Bytes = signed char __attribute__((vector_size(16)));
  constexpr std::size_t most_blocks = 15;  // So that the sum of sixteen lanes fits in a byte.
  constexpr std::uint64_t sum_of_bytes = 0x0101'0101'0101'0101;
  std::uint64_t count = 0;
  while (text.size() >= sizeof(Bytes)) {
    Bytes lanes{};
    for (std::size_t block = 0; block < most_blocks && text.size() >= sizeof(Bytes); ++block) {
      Bytes bytes;
      std::memcpy(&bytes, text.data(), sizeof bytes);
      lanes -= bytes == '\n';
      text.remove_prefix(sizeof bytes);
    }
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(lanes);
    count += ((halves[0] + halves[1]) * sum_of_bytes) >> 56U;
  }
  for (const char byte : text) count += byte == '\n' ? 1 : 0;
  return count;
}

}  // namespace tracevet::trace
