#include "check/session/value.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "trace/input/input.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

using trace::JsonType;

bool is_number(JsonType type) { return type == JsonType::integer || type == JsonType::real; }

JsonType type_of(const model::Json& json) {
  if (json.is_number()) return json.is_number_float() ? JsonType::real : JsonType::integer;
  if (json.is_structured()) return json.is_array() ? JsonType::array : JsonType::object;
  if (json.is_string()) return JsonType::string;
  return json.is_boolean() ? JsonType::boolean : JsonType::null;
}

bool is_close(const Wanted& wanted, const Value& found) {
  if (wanted.type == JsonType::integer && found.type == JsonType::integer) return false;
  const double number = util::parse_real(wanted.text).value_or(0);
  // Kineto works some figures out in floats, and prints six decimals.
  const double printed = 1e-6 * (1 + std::abs(number));
  return std::abs(util::parse_real(found.text).value_or(0) - number) <= printed + wanted.margin;
}

}  // namespace

std::optional<Value> Value::of(const trace::ArgValue& arg) {
  for (const JsonType type : {JsonType::integer, JsonType::string, JsonType::real, JsonType::array,
                              JsonType::object, JsonType::boolean, JsonType::null}) {
    if (arg.is(type)) return Value{arg.text(), type};
  }
  return std::nullopt;
}

Value Value::of(const model::Json& json) {
  return {json.is_string() ? json.get<std::string>() : json.dump(), type_of(json)};
}

std::string Value::shown() const {
  constexpr std::size_t width = 400;
  return util::shorten(type == JsonType::string ? '"' + text + '"' : text, width);
}

bool Wanted::admits(const Value& found) const {
  if (is_glob) return util::glob_matches(text, found.text);
  if (!type || !found.type) return text == found.text;
  if (is_number(*type) && is_number(*found.type))
    return text == found.text || is_close(*this, found);
  if (type != found.type) return false;
  const bool is_structured = type == JsonType::array || type == JsonType::object;
  return text == found.text ||
         (is_structured && includes(model::parse_json(found.text), model::parse_json(text)));
}

bool includes(const model::Json& found, const model::Json& wanted) {
  if (wanted.is_array()) return found.is_array() && std::ranges::equal(found, wanted, includes);
  if (!wanted.is_object()) return found == wanted;
  for (const auto& [key, value] : wanted.items()) {
    if (!found.contains(key) || !includes(found.at(key), value)) return false;
  }
  return found.is_object();
}

model::Json read_header(std::unique_ptr<trace::Source> file, const trace::Trace& trace) {
  // Without all events but the last, the file is small, and still JSON.
  const bool has_events = trace.size() > 0;
  const std::uint64_t cut = has_events ? trace[0].place().offset : 0;
  const std::uint64_t resume = has_events ? trace[trace.size() - 1].place().offset : 0;

  trace::Input input(std::move(file));
  std::string text;
  std::vector<char> buffer(1 << 16);
  std::uint64_t offset = 0;
  while (const std::size_t size = input.read(buffer)) {
    const std::string_view piece(buffer.data(), size);
    if (offset < cut) text += piece.substr(0, cut - offset);
    if (offset + size > resume) text += piece.substr(std::max(resume, offset) - offset);
    offset += size;
  }
  const model::Json header = model::parse_json(text);
  return header.is_object() ? header : model::Json();
}

}  // namespace tracevet::check
