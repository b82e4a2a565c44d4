#pragma once

// What a JSON value means as a time, an id or an arg.

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "trace/dictionaries.hpp"
#include "trace/json/syntax.hpp"

namespace tracevet::trace {

struct JsonValue {
  JsonType type = JsonType::null;
  std::string_view text;  ///< A string's content, or else the value's JSON.
  PlainNumber plain;
};

/// The number at `token`, if `plain` says all that there is to know about it.
inline std::optional<JsonValue> plain_value(const char* token, const PlainNumber& plain) {
  if (plain.size == 0 || (plain.decimals == 1 && plain.digits % 10 == 0)) return std::nullopt;
  return JsonValue{
      plain.decimals == 0 ? JsonType::integer : JsonType::real, {token, plain.size}, plain};
}

/// Any number or literal. Empty if the token is not valid.
std::optional<JsonValue> scalar_value(std::string_view token);

/// Times are written in microseconds.
inline std::optional<Nanoseconds> time_in(const PlainNumber& plain) {
  static constexpr std::array<std::uint64_t, 4> scales{1000, 100, 10, 1};
  std::uint64_t time = 0;
  if (plain.size == 0 || plain.decimals >= scales.size() ||
      __builtin_mul_overflow(plain.digits, scales.at(plain.decimals), &time))
    return std::nullopt;
  return static_cast<Nanoseconds>(std::min<std::uint64_t>(time, util::longest_time));
}

std::optional<Nanoseconds> time_in(const JsonValue& value);
/// Ids and addresses are unsigned, and keep their 64 bits.
std::optional<std::int64_t> id_in(const JsonValue& value);
std::int64_t flow_id_in(const JsonValue& value);
Arg arg_in(const JsonValue& value, std::uint32_t key, EventEncoder& encoder);

}  // namespace tracevet::trace
