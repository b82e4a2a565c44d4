#include "check/recording.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tracevet::check {

Recording Recording::of(const Trace& trace) {
  const trace::Window& window = trace.window();
  if (window.start && window.end) return {*window.start, *window.end};

  std::vector<Nanoseconds> starts;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    if (is_host_slice(event.kind()) && event.start() != 0) starts.push_back(event.start());
  }
  Recording recording{.end = window.end.value_or(util::longest_time)};
  if (starts.empty()) return recording;

  // No recording lasts a day, so what lies further than that from most events is on another clock.
  constexpr Nanoseconds day = util::second * 24 * 3600;
  const auto middle = starts.begin() + (std::ssize(starts) / 2);
  std::ranges::nth_element(starts, middle);
  const Nanoseconds median = *middle;
  std::erase_if(starts, [&](Nanoseconds start) { return start < median - day; });
  return {std::ranges::min(starts), window.end.value_or(util::add_times(median, day))};
}

bool is_recent(const Trace& trace) {
  const backend::Profile& profile = trace.profile();
  return std::ranges::any_of(trace.header().entries(), [&](const trace::Header::Entry& entry) {
    // A simulated back end has signs of its own, and its vendor's header.
    return entry.path.ends_with("_version") &&
           (!profile.simulates.empty() || util::any_matches(profile.signs.header_keys, entry.path));
  });
}

std::optional<std::int64_t> step_number(Event event) {
  constexpr std::string_view prefix = "ProfilerStep#";
  if (event.kind() != Kind::annotation || !event.name().starts_with(prefix)) return std::nullopt;
  return util::parse_integer(event.name().substr(prefix.size()));
}

}  // namespace tracevet::check
