#pragma once

#include <optional>
#include <string>

#include "model/json.hpp"
#include "trace/event.hpp"

namespace tracevet::check {

/// What a trace has in some field.
struct Value {
  std::string text;                     ///< A string's content, or else JSON.
  std::optional<trace::JsonType> type;  ///< None where the trace does not keep it, as for a pid.

  /// Nothing if there is no such arg.
  static std::optional<Value> of(const trace::ArgValue& arg);
  static Value of(const model::Json& json);

  /// For messages.
  std::string shown() const;
};

/// What the field must be. With no type, only the text counts.
struct Wanted : Value {
  bool is_glob = false;
  double margin = 0;  ///< By how much a number may be off, beyond the digits that are printed.

  static Wanted anything() { return {{"*"}, true}; }

  bool admits(const Value& found) const;
};

/// Whether `found` is `wanted`, but for further keys in its objects.
bool includes(const model::Json& found, const model::Json& wanted);

/// All that stands beside the events of a trace, which `Trace` does not keep. `file` is the one
/// that it was read from. Null if that is not JSON.
model::Json read_header(std::unique_ptr<trace::Source> file, const trace::Trace& trace);

}  // namespace tracevet::check
