#pragma once

#include <span>
#include <string_view>

#include "trace/event.hpp"

namespace tracevet::trace {

inline ReadOptions with_every_arg(unsigned threads) {
  return {.wanted_args = {"*"}, .threads = threads};
}

/// Those of an event's args that the trace was read with. `correlation` and `External id` are
/// never among them: they have columns of their own.
inline std::span<const Arg> args_of(const Trace& trace, Event event) {
  const Columns& columns = trace.contents().columns;
  const EventId id = event.id();
  return {columns.args.begin() + (id == 0 ? 0 : columns.args_end[id - 1]),
          columns.args.begin() + columns.args_end[id]};
}

inline std::string_view name_of(const Trace& trace, ArgKey key) {
  return trace.contents().dictionaries->keys.all()[static_cast<std::size_t>(key)].second;
}

inline ArgValue value_of(const Trace& trace, const Arg& arg) {
  return {arg, trace.contents().dictionaries->values};
}

}  // namespace tracevet::trace
