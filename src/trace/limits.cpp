#include "trace/limits.hpp"

#include "util/text.hpp"

namespace tracevet::trace {

void Limits::require_room(std::uint64_t count) const {
  if (count <= events) return;
  throw LimitPassed("it has more than {}, which is the limit; raise limits.events in tracevet.toml",
                    util::count_of(events, "event"));
}

Limits Limits::parse(const config::Table& table) {
  table.allow_only({"event_megabytes", "events"});
  const auto read = [&](std::string_view key, auto& limit, std::int64_t most) {
    const auto value = table.integer(key);
    if (!value) return;
    if (*value < 1 || *value > most) {
      table.fail(key, fmt::format("'{}' must be from 1 to {}", key, util::with_commas(most)));
    }
    limit = *value;
  };
  // simdjson's offsets and a trace's event ids both have 32 bits.
  Limits limits;
  read("event_megabytes", limits.event_megabytes, 512);
  read("events", limits.events, 4'000'000'000);
  return limits;
}

}  // namespace tracevet::trace
