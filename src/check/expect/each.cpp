#include "check/expect/each.hpp"

#include <limits>
#include <unordered_map>

#include "check/expect/tally.hpp"
#include "util/sort.hpp"

namespace tracevet::check {
namespace {

/// Tallies what a clause selects under scopes. They must come by row, and inner ones first.
class ScopeCounter {
 public:
  ScopeCounter(Selector& selector, const Clause& clause, const std::vector<bool>& is_unmet)
      : selector_(selector), clause_(clause), is_unmet_(is_unmet), is_selected_(is_unmet.size()) {
    for (const Event event : selector.selected(clause, {})) is_selected_[event.id()] = true;
  }

  bool is_met_under(Event scope) {
    if (row_ != scope.row_id()) turn_to(scope.row_id());
    const auto index_after = [&](const auto& is_before) -> std::size_t {
      return std::ranges::partition_point(members_, is_before) - members_.begin();
    };
    const std::size_t first = index_after([&](Event member) {
      return member.start() < scope.start() || selector_.is_around(member, scope);
    });
    Stretch stretch = count(
        scope, first, index_after([&](Event member) { return member.start() <= scope.end(); }));

    const std::vector<Event>& effects = effects_of(scope);
    Tally with_own(clause_);
    if (!effects.empty()) with_own = stretch.tally;
    for (const Event effect : effects) with_own.add(effect, is_unmet_[effect.id()]);
    const bool is_met = (effects.empty() ? stretch.tally : with_own).is_met();

    constexpr std::size_t worth_keeping = 16;
    if (stretch.end >= first + worth_keeping) counted_.insert_or_assign(first, std::move(stretch));
    return is_met;
  }

 private:
  /// The members that start within a scope.
  struct Stretch {
    Event scope;
    std::size_t end;
    Tally tally;
    std::vector<Event> left_out;  ///< Such as the scope itself, and slices that cross its end.
  };

  void turn_to(std::uint32_t row) {
    row_ = row;
    members_.clear();
    counted_ = {};
    for (const Events events : selector_.events_on(row)) {
      std::ranges::copy_if(events, std::back_inserter(members_), [&](Event event) {
        return is_selected_[event.id()] || !effects_of(event).empty();
      });
    }
    util::sort_by(members_, [&](Event member) {
      const bool may_be_around = member.kind() == Kind::op || member.kind() == Kind::annotation;
      return std::pair(member.start(), may_be_around ? selector_.position_of(member)
                                                     : std::numeric_limits<std::uint32_t>::max());
    });
  }

  Stretch count(Event scope, std::size_t first, std::size_t end) {
    Stretch stretch{scope, end, Tally(clause_)};
    for (std::size_t index = first; index < end;) {
      const auto inner = counted_.find(index);
      if (inner == counted_.end() || !has_all_of(scope, inner->second.scope)) {
        add(members_[index++], stretch);
        continue;
      }
      stretch.tally.add(std::move(inner->second.tally));
      for (const Event member : inner->second.left_out) add(member, stretch);
      index = inner->second.end;
      counted_.erase(inner);
    }
    return stretch;
  }

  /// Whether all that is under the inner scope is under the outer.
  bool has_all_of(Event outer, Event inner) {
    return inner.end() <= outer.end() && selector_.encloses(outer, inner) &&
           !selector_.encloses(inner, outer);
  }

  void add(Event member, Stretch& stretch) {
    if (!selector_.encloses(stretch.scope, member)) return stretch.left_out.push_back(member);
    if (is_selected_[member.id()]) stretch.tally.add(member, is_unmet_[member.id()]);
    for (const Event effect : effects_of(member)) stretch.tally.add(effect, is_unmet_[effect.id()]);
  }

  /// Those that are selected. Valid until the next call.
  const std::vector<Event>& effects_of(Event call) {
    effects_.clear();
    selector_.add_effects(call, effects_);
    std::erase_if(effects_, [&](Event effect) { return !is_selected_[effect.id()]; });
    return effects_;
  }

  Selector& selector_;
  const Clause& clause_;
  const std::vector<bool>& is_unmet_;
  std::vector<bool> is_selected_;
  std::vector<Event> effects_;

  std::optional<std::uint32_t> row_;
  std::vector<Event> members_;  ///< Its events that are selected or cause some that are, by start.
  std::unordered_map<std::size_t, Stretch> counted_;  ///< By their first members.
};

}  // namespace

std::vector<bool> find_unmet(Selector& selector, std::vector<Event> scopes, const Clause& clause,
                             const std::vector<bool>& is_unmet) {
  util::sort_by(scopes, [&](Event scope) {
    return std::tuple(scope.row_id(), scope.end(), -scope.start(), ~selector.position_of(scope));
  });
  ScopeCounter counter(selector, clause, is_unmet);
  std::vector<bool> result(is_unmet.size());
  for (const Event scope : scopes) result[scope.id()] = !counter.is_met_under(scope);
  return result;
}

}  // namespace tracevet::check
