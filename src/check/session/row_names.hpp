#pragma once

#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "check/session/mismatches.hpp"
#include "check/session/value.hpp"

namespace tracevet::check {

constexpr Code wrong_row_name{"wrong-row-name", Severity::error,
                              "a row or process has the wrong name, label or place, or none",
                              "`{subject}` is wrong or missing for {count:row}",
                              "viewers mislabel or misplace those rows; times are unaffected"};

/// The metadata events by which a trace names and orders its processes and their rows.
class RowNames {
 public:
  explicit RowNames(const Trace& trace);

  /// `key` is an event's name, such as "thread_name". `role` says what the row is for, such as
  /// "stream". A key of a row is judged only the first time.
  void check(const trace::Row& row, std::string_view role, std::string_view key,
             const Wanted& wanted, Mismatches& mismatches);

 private:
  using Place = std::tuple<std::string_view, std::string_view, std::string_view>;

  static Place place_of(const trace::Row& row, std::string_view key);

  std::map<Place, std::vector<Event>> events_;
  std::set<Place> judged_;
};

}  // namespace tracevet::check
