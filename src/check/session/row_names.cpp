#include "check/session/row_names.hpp"

namespace tracevet::check {

RowNames::RowNames(const Trace& trace) {
  for (const Event event : trace.of(Kind::metadata))
    events_[place_of(event.row(), event.name())].push_back(event);
}

RowNames::Place RowNames::place_of(const trace::Row& row, std::string_view key) {
  return {row.pid, key.starts_with("process_") ? "" : row.tid, key};
}

void RowNames::check(const trace::Row& row, std::string_view role, std::string_view key,
                     const Wanted& wanted, Mismatches& mismatches) {
  const Place place = place_of(row, key);
  if (!judged_.insert(place).second) return;
  const std::string subject = fmt::format("{} {}", role, key);
  if (!events_.contains(place)) {
    return mismatches.add(
        wrong_row_name, subject, {},
        fmt::format("pid {}, tid {} has none, not {}", row.pid, row.tid, wanted.shown()));
  }
  // The value of "thread_sort_index" is its arg "sort_index", and so on.
  const std::string_view arg = key.substr(key.find('_') + 1);
  for (const Event event : events_.at(place)) {
    const Value found = Value::of(event.arg(arg)).value_or(Value{"none"});
    if (wanted.admits(found)) continue;
    return mismatches.add(wrong_row_name, subject, event,
                          fmt::format("{}, not {}", found.shown(), wanted.shown()));
  }
}

}  // namespace tracevet::check
