#include "trace/perfetto/clocks.hpp"

#include <algorithm>
#include <iterator>

#include "trace/perfetto/schema.hpp"

namespace tracevet::trace::perfetto {
namespace {

constexpr std::uint64_t first_custom_clock = 64;
constexpr std::uint64_t first_global_clock = 128;

}  // namespace

Clocks::Key Clocks::key_of(std::uint64_t clock_id, std::uint64_t sequence) {
  const bool is_scoped = clock_id >= first_custom_clock && clock_id < first_global_clock;
  return {clock_id, is_scoped ? sequence : 0};
}

void Clocks::add_snapshot(const Message& snapshot, std::uint64_t sequence) {
  using schema::Clock;
  const auto primary = snapshot.number(schema::ClockSnapshot::primary_trace_clock);
  if (primary && clocks_.empty()) trace_clock_ = key_of(*primary, sequence);

  Moment moment;
  snapshot.for_each_message(schema::ClockSnapshot::clocks, [&](const Message& reading) {
    const Key key = key_of(reading.number(Clock::id).value_or(0), sequence);
    auto& clock = clocks_[key];
    clock.unit = std::max<std::uint64_t>(reading.number(Clock::unit_multiplier_ns).value_or(1), 1);
    clock.is_incremental = reading.number(Clock::is_incremental).value_or(0) != 0;
    clock.last = reading.number(Clock::timestamp).value_or(0);
    moment.emplace_back(key, clock.last * clock.unit);
  });
  if (moment.empty()) return;

  // The bounds keep the search for ties linear.
  constexpr std::size_t most_clocks = 64;
  constexpr std::size_t most_loose = 16;
  if (moment.size() > most_clocks) throw Damage("a clock snapshot has too many clocks");
  std::ranges::sort(moment);
  if (loose_.size() == most_loose) loose_.erase(loose_.begin());
  loose_.push_back(std::move(moment));
  tie_loose_moments();
}

bool Clocks::is_tied(Key clock) const {
  const auto found = clocks_.find(clock);
  return clock == trace_clock_ || (found != clocks_.end() && !found->second.offsets.empty());
}

std::uint64_t Clocks::trace_time(Key clock, std::uint64_t time) const {
  if (clock == trace_clock_ || !is_tied(clock)) return time;
  const auto& offsets = clocks_.at(clock).offsets;
  const auto next = offsets.upper_bound(time);
  return time + (next == offsets.begin() ? next : std::prev(next))->second;
}

void Clocks::tie(const Moment& moment, std::uint64_t time) {
  for (const auto& [clock, own] : moment) clocks_[clock].offsets[own] = time - own;
}

void Clocks::tie_loose_moments() {
  for (auto moment = loose_.begin(); moment != loose_.end();) {
    auto anchor = std::ranges::find(*moment, trace_clock_, &Moment::value_type::first);
    if (anchor == moment->end())
      anchor = std::ranges::find_if(*moment, [&](const auto& one) { return is_tied(one.first); });
    if (anchor == moment->end()) {
      ++moment;
      continue;
    }
    tie(*moment, trace_time(anchor->first, anchor->second));
    loose_.erase(moment);
    moment = loose_.begin();
  }
}

std::uint64_t Clocks::convert(std::uint64_t clock_id, std::uint64_t sequence,
                              std::uint64_t timestamp) {
  const Key key = key_of(clock_id, sequence);
  const auto found = clocks_.find(key);
  if (found == clocks_.end()) {
    if (clock_id >= first_custom_clock) throw UndefinedId("clock", clock_id);
    return timestamp;
  }
  Clock& clock = found->second;
  clock.last = timestamp + (clock.is_incremental ? clock.last : 0);
  // Where nothing leads to the trace's clock, the first clock of a snapshot stands in for it.
  while (!is_tied(key) && !loose_.empty()) {
    tie(loose_.front(), loose_.front().front().second);
    tie_loose_moments();
  }
  return trace_time(key, clock.last * clock.unit);
}

}  // namespace tracevet::trace::perfetto
