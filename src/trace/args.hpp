#pragma once

#include <ranges>
#include <string_view>

#include "trace/event.hpp"

namespace tracevet::trace {

inline ReadOptions with_every_arg(unsigned threads) {
  return {.wanted_args = {"*"}, .threads = threads};
}

/// Those of an event's args that the trace was read with, as a range of Arg. `correlation` and
/// `External id` are never among them: they have columns of their own.
inline auto args_of(const Trace& trace, Event event) {
  const Columns& columns = trace.contents().columns;
  const Signature& signature = event.signature();
  const std::int64_t first = columns.first_value[event.id()];
  return std::views::iota(0U, signature.arg_count) |
         std::views::transform([&columns, slots = signature.args, first](std::uint32_t index) {
           return Arg{slots[index].key, slots[index].type, columns.values[first + index]};
         });
}

inline std::string_view name_of(const Trace& trace, ArgKey key) {
  return trace.contents().dictionaries->keys.all()[static_cast<std::size_t>(key)].second;
}

inline ArgValue value_of(const Trace& trace, const Arg& arg) {
  return {arg, trace.contents().dictionaries->values};
}

}  // namespace tracevet::trace
