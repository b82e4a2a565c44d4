#include "trace/json/value.hpp"

#include <bit>
#include <charconv>

#include "trace/text_id.hpp"
#include "util/text.hpp"

namespace tracevet::trace {
namespace {

std::optional<std::int64_t> parse_id(std::string_view text, int base = 10) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || stop != text.end()) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - value : value);
}

}  // namespace

std::optional<JsonValue> scalar_value(std::string_view token) {
  const NumberForm form = number_form(token);
  if (form == NumberForm::integer) return JsonValue{JsonType::integer, token};
  // A trace that has been through a data frame has ids such as 7.0.
  if (form == NumberForm::real && token.ends_with(".0"))
    return JsonValue{JsonType::integer, token.substr(0, token.size() - 2)};
  if (form == NumberForm::real) return JsonValue{JsonType::real, token};
  if (!is_literal(token)) return std::nullopt;
  return JsonValue{token == "null" ? JsonType::null : JsonType::boolean, token};
}

std::optional<Nanoseconds> time_in(const JsonValue& value) {
  const auto time = time_in(value.plain);
  return time ? time : util::parse_scaled(value.text, 3);
}

std::optional<std::int64_t> id_in(const JsonValue& value) {
  const bool is_plain = value.plain.size > 0 && value.plain.decimals == 0;
  return is_plain ? static_cast<std::int64_t>(value.plain.digits) : parse_id(value.text);
}

std::int64_t flow_id_in(const JsonValue& value) {
  const std::string_view text = value.text;
  const auto number = text.starts_with("0x") ? parse_id(text.substr(2), 16) : id_in(value);
  return number ? *number : text_id(text);
}

Arg arg_in(const JsonValue& value, std::uint32_t key, EventEncoder& encoder) {
  if (value.type == JsonType::boolean) return {key, value.type, value.text == "true" ? 1 : 0};
  if (value.type == JsonType::integer) {
    if (const auto integer = id_in(value)) return {key, value.type, *integer};
  }
  if (value.type == JsonType::integer || value.type == JsonType::real) {
    const double real = util::parse_real(value.text).value_or(0);
    return {key, JsonType::real, std::bit_cast<std::int64_t>(real)};
  }
  return {key, value.type, encoder.value(value.text)};
}

}  // namespace tracevet::trace
