#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/perfetto/sequence.hpp"
#include "trace/record.hpp"

namespace tracevet::trace::perfetto {

/// An arg's value, with the type that it would have in JSON.
struct Value {
  JsonType type = JsonType::null;
  std::int64_t number = 0;  ///< A boolean, an integer or the bits of a double.
  std::string text;         ///< A string's content, or else the JSON of null or a container.

  static Value null() { return {.text = "null"}; }
  static Value integer(std::int64_t number) { return {JsonType::integer, number}; }
  static Value real(double number);
  static Value string(std::string text) { return {JsonType::string, 0, std::move(text)}; }
  /// For text that is all that is left of a value: a number or boolean if it is spelled as one.
  static Value spelled(std::string text);
};

struct NamedValue {
  std::string key;
  Value value;
};

using Args = std::vector<NamedValue>;

/// Null if there is none.
const Value* find_arg(const Args& args, std::string_view key);

/// A track event's debug annotations. Throws Damage or UndefinedId.
Args annotations_of(const Message& event, const IncrementalState& state);

}  // namespace tracevet::trace::perfetto
