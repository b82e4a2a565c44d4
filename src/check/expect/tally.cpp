#include "check/expect/tally.hpp"

#include <algorithm>

namespace tracevet::check {

void Tally::add(Event event, bool is_unmet) {
  ++count_;
  has_fault_ |= is_unmet;
  total_ = util::add_times(total_, event.duration());
  bool is_timed = false;
  for (const Term& bound : clause_->bounds) {
    if (bound.property == Property::duration)
      has_fault_ |= !bound.holds_for_number(event.duration());
    if (bound.property == Property::rows) rows_.insert(event.row_id());
    is_timed |= bound.property == Property::overlap;
  }
  if (is_timed && event.duration() > 0) add_busy_time(event.start(), event.end());
}

void Tally::add(Tally other) {
  if (other.count_ > count_) std::swap(*this, other);
  count_ += other.count_;
  has_fault_ |= other.has_fault_;
  total_ = util::add_times(total_, other.total_);
  overlap_ = util::add_times(overlap_, other.overlap_);
  rows_.merge(other.rows_);
  for (const auto& [end, start] : other.busy_) add_busy_time(start, end);
}

void Tally::add_busy_time(Nanoseconds start, Nanoseconds end) {
  Nanoseconds first = start;
  Nanoseconds last = end;
  for (auto next = busy_.lower_bound(start); next != busy_.end() && next->second <= end;) {
    const auto [until, from] = *next;
    overlap_ = util::add_times(overlap_, std::min(until, end) - std::max(from, start));
    first = std::min(first, from);
    last = std::max(last, until);
    next = busy_.erase(next);
  }
  busy_.emplace(last, first);
}

std::int64_t Tally::measure(Property bound) const {
  switch (bound) {
    case Property::rows: return std::ssize(rows_);
    case Property::overlap: return overlap_;
    case Property::total: return total_;
    default: return count_;
  }
}

bool Tally::is_met() const {
  return !has_fault_ && std::ranges::all_of(clause_->bounds, [&](const Term& bound) {
    return bound.property == Property::duration || bound.holds_for_number(measure(bound.property));
  });
}

}  // namespace tracevet::check
