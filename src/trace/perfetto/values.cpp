#include "trace/perfetto/values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "trace/json/spelling.hpp"
#include "trace/json/syntax.hpp"
#include "trace/limits.hpp"
#include "trace/perfetto/schema.hpp"
#include "util/text.hpp"

namespace tracevet::trace::perfetto {
namespace {

using schema::Annotation;

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') json += '\\';
    if (static_cast<unsigned char>(byte) < ' ') {
      json += escape_control(byte);
    } else {
      json += byte;
    }
  }
  return json + '"';
}

std::string json_of(const Value& value) {
  switch (value.type) {
    case JsonType::boolean: return value.number == 0 ? "false" : "true";
    case JsonType::integer: return std::to_string(value.number);
    case JsonType::real: return fmt::to_string(std::bit_cast<double>(value.number));
    case JsonType::string: return json_string(value.text);
    default: return value.text;
  }
}

std::string key_of(const Message& annotation, const IncrementalState& state) {
  const auto iid = annotation.number(Annotation::name_iid);
  return iid ? state.annotation_names[*iid] : text_of(annotation, Annotation::name);
}

Value value_of(const Message& annotation, const IncrementalState& state, int depth);

Value container_of(const Message& annotation, const IncrementalState& state, int depth) {
  if (depth >= Limits::nesting)
    throw LimitPassed("values are nested more than {} deep, which is the limit", Limits::nesting);
  const bool is_object = annotation.has(Annotation::dict_entries);
  std::vector<std::string> items;
  annotation.for_each_message(
      is_object ? Annotation::dict_entries : Annotation::array_values, [&](const Message& item) {
        items.push_back(is_object ? json_string(key_of(item, state)) + ':' : "");
        items.back() += json_of(value_of(item, state, depth + 1));
      });
  if (is_object) return {JsonType::object, 0, fmt::format("{{{}}}", util::join(items, ","))};
  return {JsonType::array, 0, fmt::format("[{}]", util::join(items, ","))};
}

Value value_of(const Message& annotation, const IncrementalState& state, int depth) {
  for (const auto field :
       {Annotation::int_value, Annotation::uint_value, Annotation::pointer_value}) {
    if (const auto number = annotation.signed_number(field)) return Value::integer(*number);
  }
  if (annotation.has(Annotation::string_value))
    return Value::string(text_of(annotation, Annotation::string_value));
  if (const auto iid = annotation.number(Annotation::string_value_iid))
    return Value::string(state.annotation_strings[*iid]);
  if (const auto real = annotation.real(Annotation::double_value)) return Value::real(*real);
  if (const auto flag = annotation.number(Annotation::bool_value))
    return {JsonType::boolean, *flag != 0 ? 1 : 0};
  if (annotation.has(Annotation::legacy_json_value))
    return Value::spelled(text_of(annotation, Annotation::legacy_json_value));
  return container_of(annotation, state, depth);  // An empty list leaves no field at all.
}

}  // namespace

Value Value::real(double number) {
  // As in JSON, where 7.0 is an integer, and where Kineto quotes what is not finite.
  constexpr double most_exact = 1ULL << 53U;
  if (!std::isfinite(number)) return string(fmt::to_string(number));
  if (std::abs(number) <= most_exact && number == std::trunc(number))
    return integer(static_cast<std::int64_t>(number));
  return {JsonType::real, std::bit_cast<std::int64_t>(number)};
}

Value Value::spelled(std::string text) {
  if (text == "true" || text == "false") return {JsonType::boolean, text == "true" ? 1 : 0};
  const NumberForm form = number_form(text);
  if (form == NumberForm::integer) {
    if (const auto whole = util::parse_integer(text)) return integer(*whole);
  } else if (form == NumberForm::real) {
    if (const auto fraction = util::parse_real(text)) return real(*fraction);
  }
  return string(std::move(text));
}

const Value* find_arg(const Args& args, std::string_view key) {
  const auto found = std::ranges::find(args, key, &NamedValue::key);
  return found == args.end() ? nullptr : &found->value;
}

Args annotations_of(const Message& event, const IncrementalState& state) {
  constexpr int depth_of_args = 2;
  Args args;
  event.for_each_message(schema::TrackEvent::annotations, [&](const Message& annotation) {
    args.push_back({key_of(annotation, state), value_of(annotation, state, depth_of_args)});
  });
  return args;
}

}  // namespace tracevet::trace::perfetto
