#pragma once

// Finds the end of one value within a skeleton, for less than it costs to start simdjson. These
// accept only strict JSON, though not all of it: what they refuse is left to simdjson.
// The text must be followed by 16 bytes of zeros.

#include <optional>

#include "trace/json/value.hpp"

namespace tracevet::trace {

/// The end of the value that starts at `first`, or null.
const char* skim_value(const char* first);

/// The value that `skim_value` has passed over, unless it is a string with an escape.
std::optional<JsonValue> skimmed_value(std::string_view token);

}  // namespace tracevet::trace
