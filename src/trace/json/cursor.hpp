#pragma once

// simdjson's On-Demand parser checks only what is asked of it. These functions ask for everything,
// and give numbers as text, since a double cannot hold a timestamp.

#include <new>
#include <string_view>

#include <simdjson.h>

#include "trace/json/value.hpp"
#include "trace/limits.hpp"

namespace tracevet::trace {

/// Reads one document. Anything that is not strict JSON throws simdjson::simdjson_error.
class JsonCursor {
 public:
  using Value = simdjson::ondemand::value;

  /// `json` must be an array or object with simdjson's padding after it.
  JsonCursor(simdjson::ondemand::parser& parser, std::string_view json)
      : has_escapes_(json.find('\\') != std::string_view::npos) {
    const auto error =
        parser.iterate(json.data(), json.size(), json.size() + simdjson::SIMDJSON_PADDING)
            .get(document_);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error != simdjson::SUCCESS) throw simdjson::simdjson_error(error);
  }

  Value root() { return document_.get_value(); }
  bool is_finished() { return document_.current_location().error() != simdjson::SUCCESS; }

  static const char* position(Value& value) { return value.raw_json_token().data(); }
  static bool is_object(Value& value) { return *position(value) == '{'; }
  static bool is_array(Value& value) { return *position(value) == '['; }

  /// Calls `visit(key, value)`, which must use the value up.
  template <typename Visit>
  void for_each_member(Value& object, Visit visit) {
    for (simdjson::ondemand::field member : object.get_object()) {
      // simdjson gives no length with a raw key, but only a colon and space lie before the value.
      const char* key_end = position(member.value()) - 1;
      while (*key_end != '"') --key_end;
      std::string_view key(member.key().raw(), key_end);
      if (is_escaped(key)) key = member.unescaped_key();
      visit(key, member.value());
    }
  }

  JsonValue read(Value& value, int depth) {
    std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      while (token.back() != '"') token.remove_suffix(1);
      if (is_escaped(token)) return {JsonType::string, value.get_string()};
      static_cast<void>(value.get_raw_json_string().value());
      return {JsonType::string, {&token[1], token.size() - 2}};
    }
    const char* first = position(value);
    if (const auto number = plain_value(first, PlainNumber::read(first))) return *number;
    return is_object(value) || is_array(value) ? read_container(value, depth) : read_unusual(token);
  }

 private:
  bool is_escaped(std::string_view text) const {
    return has_escapes_ && text.find('\\') != std::string_view::npos;
  }

  static JsonValue read_unusual(std::string_view token) {
    while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
    if (const auto scalar = scalar_value(token)) return *scalar;
    throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  }

  JsonValue read_container(Value& value, int depth) {
    if (depth >= Limits::nesting) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const char* first = position(value);
    if (*first == '{') {
      for_each_member(value, [&](std::string_view, Value& inner) { read(inner, depth + 1); });
    } else {
      for (Value inner : value.get_array()) read(inner, depth + 1);
    }
    std::string_view json(first, document_.current_location().value());
    while (is_space(json.back())) json.remove_suffix(1);
    return {*first == '{' ? JsonType::object : JsonType::array, json};
  }

  simdjson::ondemand::document document_;
  bool has_escapes_;
};

}  // namespace tracevet::trace
