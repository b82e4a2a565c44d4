#pragma once

#include <map>
#include <set>

#include "check/audit.hpp"
#include "check/expect/expectation.hpp"

namespace tracevet::check {

/// What a clause's bounds look at, for a set of events. The tallies of two sets add up, so that an
/// outer scope need not count again what is under an inner one.
class Tally {
 public:
  /// The clause must outlive it.
  explicit Tally(const Clause& clause) : clause_(&clause) {}

  /// `is_unmet` if a later clause is missed under it.
  void add(Event event, bool is_unmet = false);
  /// Takes time by the smaller of the two.
  void add(Tally other);

  /// For any of the clause's bounds but those on each event's duration.
  std::int64_t measure(Property bound) const;
  /// Whether all the bounds hold, and no event is unmet.
  bool is_met() const;

 private:
  void add_busy_time(Nanoseconds start, Nanoseconds end);

  const Clause* clause_;
  std::int64_t count_ = 0;
  bool has_fault_ = false;
  Nanoseconds total_ = 0;
  Nanoseconds overlap_ = 0;
  std::set<std::uint32_t> rows_;
  std::map<Nanoseconds, Nanoseconds> busy_;  ///< Stretches that are apart: their starts, by end.
};

}  // namespace tracevet::check
