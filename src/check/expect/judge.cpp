#include "check/expect/judge.hpp"

#include <limits>
#include <set>

#include "check/expect/census.hpp"
#include "util/sort.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

constexpr std::size_t most_examples = 8;  ///< The checker allows an expectation at least so many.

struct Miss {
  std::string problem;
  Faults culprits;                  ///< Events that break a bound by themselves,
  std::vector<Lookalikes> instead;  ///< or else what there was to select from.
};

Nanoseconds overlap_of(std::vector<Event> events) {
  util::sort_by(events, [](Event event) { return event.start(); });
  Nanoseconds overlap = 0;
  Nanoseconds busy_until = std::numeric_limits<Nanoseconds>::min();
  for (const Event event : events) {
    const Nanoseconds shared_until = std::min(busy_until, event.end());
    if (shared_until > event.start())
      overlap = util::add_times(overlap, shared_until - event.start());
    busy_until = std::max(busy_until, event.end());
  }
  return overlap;
}

class Judge {
 public:
  Judge(const Expectation& expectation, const Trace& trace, Audit& audit)
      : expectation_(expectation), audit_(audit), selector_(trace) {}

  void run() {
    const std::span clauses(expectation_.clauses);
    std::vector<Event> selected;
    if (const auto miss = apply(clauses.front(), Event(), selected)) {
      if (miss->culprits.empty())
        return audit_.report(1, verdict(miss->problem), lines_of(miss->instead, most_examples));
      return audit_.report(miss->culprits, verdict(miss->problem),
                           [](const Fault& fault) { return with_duration(fault.event); });
    }
    Faults faults;
    is_explaining_ = false;
    for (const Event event : selected) {
      if (miss_under(event, clauses.subspan(1))) faults.push_back({event});
    }
    is_explaining_ = true;
    audit_.report(
        faults,
        verdict(fmt::format("not met under {}", share(faults.size(), selected.size(), "event"))),
        [&](const Fault& fault) {
          return fmt::format("{}: {}", describe(fault.event),
                             summary(miss_under(fault.event, clauses.subspan(1)).value_or(Miss())));
        });
  }

 private:
  Verdict verdict(std::string_view problem) const {
    return {.message = fmt::format("expected `{}`: {}", expectation_.spec, problem),
            .impact = "the trace does not show what the workload should have done"};
  }

  static std::string with_duration(Event event) {
    return fmt::format("{}: {}", describe(event), util::format_duration(event.duration()));
  }

  static std::string summary(const Miss& miss) {
    if (!miss.culprits.empty())
      return fmt::format("{}, such as {}", miss.problem,
                         with_duration(miss.culprits.front().event));
    constexpr std::size_t most_shown = 4;
    std::vector<std::string> parts;
    for (const model::Example& example : lines_of(miss.instead, most_shown))
      parts.push_back(example.text);
    return parts.empty() ? miss.problem
                         : fmt::format("{}; there were {}", miss.problem, util::join(parts, "; "));
  }

  std::optional<Miss> miss_under(Event scope, std::span<const Clause> clauses) {
    if (clauses.empty()) return std::nullopt;
    std::vector<Event> selected;
    if (auto miss = apply(clauses.front(), scope, selected)) return miss;
    for (const Event event : selected) {
      if (auto miss = miss_under(event, clauses.subspan(1))) return miss;
    }
    return std::nullopt;
  }

  std::optional<Miss> apply(const Clause& clause, Event scope, std::vector<Event>& selected) {
    std::ranges::copy_if(
        selector_.candidates(clause.subject, scope), std::back_inserter(selected),
        [&](Event event) { return selector_.failed_filter(clause, event) == nullptr; });
    for (const Term& bound : clause.bounds) {
      auto miss = breach(bound, selected);
      if (!miss) continue;
      // The message quotes the spec, so only one of several clauses needs naming.
      miss->problem = expectation_.clauses.size() == 1
                          ? "found " + miss->problem
                          : fmt::format("wanted `{} {}`, found {}", clause.selection(), bound.text,
                                        miss->problem);
      if (miss->culprits.empty() && is_explaining_)
        miss->instead = census(selector_, clause, scope);
      return miss;
    }
    return std::nullopt;
  }

  static std::optional<Miss> breach(const Term& bound, const std::vector<Event>& selected) {
    const auto unless = [&](auto actual, std::string problem) {
      return bound.holds_for_number(static_cast<long double>(actual))
                 ? std::nullopt
                 : std::optional(Miss{std::move(problem)});
    };
    if (bound.property == Property::count)
      return unless(selected.size(),
                    selected.empty() ? "none" : util::with_commas(selected.size()));
    if (bound.property == Property::rows) {
      std::set<std::uint32_t> rows;
      for (const Event event : selected) rows.insert(event.row_id());
      return unless(rows.size(), util::count_of(rows.size(), "row"));
    }
    if (bound.property == Property::overlap) {
      const Nanoseconds overlap = overlap_of(selected);
      return unless(overlap, "an overlap of " + util::format_duration(overlap));
    }
    Nanoseconds total = 0;
    Faults culprits;
    for (const Event event : selected) {
      total = util::add_times(total, event.duration());
      if (!bound.holds_for_number(event.duration())) culprits.push_back({event});
    }
    if (bound.property == Property::total)
      return unless(total, "a total of " + util::format_duration(total));
    if (culprits.empty()) return std::nullopt;
    return Miss{share(culprits.size(), selected.size(), "event") + " of another duration",
                culprits};
  }

  const Expectation& expectation_;
  Audit& audit_;
  Selector selector_;
  bool is_explaining_ = true;  ///< A census is costly, and few of them are shown.
};

std::optional<std::string> property_of(const Trace& trace, Property property) {
  if (property == Property::backend) return trace.profile().name;
  const auto value = trace.header().integer(
      property == Property::rank ? "distributedInfo.rank" : "distributedInfo.world_size");
  return value ? std::optional(std::to_string(*value)) : std::nullopt;
}

}  // namespace

void judge(const Expectation& expectation, const Trace& trace, Audit& audit) {
  const Clause& clause = expectation.clauses.front();
  if (clause.subject != Subject::trace) return Judge(expectation, trace, audit).run();
  for (const Term& filter : clause.filters) {
    const auto actual = property_of(trace, filter.property);
    if (actual && filter.holds_for_text(*actual)) continue;
    return audit.report(
        1, {.message = fmt::format("expected `{}`: its {} is {}", expectation.spec,
                                   property_names.at(static_cast<std::size_t>(filter.property)),
                                   actual.value_or("none")),
            .impact = "the trace may be of another process or machine; its events are unaffected"});
  }
}

}  // namespace tracevet::check
