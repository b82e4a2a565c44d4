#include "check/expect/judge.hpp"

#include <limits>
#include <set>

#include "check/expect/selector.hpp"
#include "util/sort.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

struct Miss {
  std::string problem;
  Faults culprits;                      ///< Events that break a bound by themselves,
  std::vector<model::Example> instead;  ///< or else what there was to select from.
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
      if (miss->culprits.empty()) return audit_.report(1, verdict(miss->problem), miss->instead);
      return audit_.report(miss->culprits, verdict(miss->problem),
                           [](const Fault& fault) { return with_duration(fault.event); });
    }
    Faults faults;
    for (const Event event : selected) {
      if (miss_under(event, clauses.subspan(1))) faults.push_back({event});
    }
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
    for (const model::Example& example :
         std::span(miss.instead).first(std::min(miss.instead.size(), most_shown)))
      parts.push_back(example.text);
    if (miss.instead.size() > most_shown)
      parts.push_back(fmt::format("{} more", miss.instead.size() - most_shown));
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
    const std::vector<Event> candidates = selector_.candidates(clause.subject, scope);
    std::ranges::copy_if(candidates, std::back_inserter(selected),
                         [&](Event event) { return !failed_filter(clause, event); });
    for (const Term& bound : clause.bounds) {
      auto miss = breach(bound, selected);
      if (!miss) continue;
      miss->problem = fmt::format("`{}` {}, not {}", clause.selection(), miss->problem, bound.text);
      if (miss->culprits.empty()) miss->instead = census(clause, candidates);
      return miss;
    }
    return std::nullopt;
  }

  const Term* failed_filter(const Clause& clause, Event event) {
    const auto failed = std::ranges::find_if(
        clause.filters, [&](const Term& filter) { return !selector_.passes(filter, event); });
    return failed == clause.filters.end() ? nullptr : &*failed;
  }

  static std::optional<Miss> breach(const Term& bound, const std::vector<Event>& selected) {
    const auto unless = [&](auto actual, std::string problem) {
      return bound.holds_for_number(static_cast<long double>(actual))
                 ? std::nullopt
                 : std::optional(Miss{std::move(problem)});
    };
    if (bound.property == Property::count)
      return unless(selected.size(), "has a count of " + util::with_commas(selected.size()));
    if (bound.property == Property::rows) {
      std::set<std::uint32_t> rows;
      for (const Event event : selected) rows.insert(event.row_id());
      return unless(rows.size(), "is on " + util::count_of(rows.size(), "row"));
    }
    if (bound.property == Property::overlap) {
      const Nanoseconds overlap = overlap_of(selected);
      return unless(overlap, "overlaps by " + util::format_duration(overlap));
    }
    Nanoseconds total = 0;
    Faults culprits;
    for (const Event event : selected) {
      total = util::add_times(total, event.duration());
      if (!bound.holds_for_number(event.duration())) culprits.push_back({event});
    }
    if (bound.property == Property::total)
      return unless(total, "totals " + util::format_duration(total));
    if (culprits.empty()) return std::nullopt;
    return Miss{
        fmt::format("has {} of another duration", share(culprits.size(), selected.size(), "event")),
        culprits};
  }

  /// The candidates by name: first those that came closest, then the most frequent.
  std::vector<model::Example> census(const Clause& clause, const std::vector<Event>& candidates) {
    struct Group {
      std::ptrdiff_t filters_passed = 0;
      std::ptrdiff_t count = 0;
      Event first;
    };
    std::map<std::string, Group> groups;
    for (const Event event : candidates) {
      constexpr std::size_t name_width = 72;
      const Term* failed = failed_filter(clause, event);
      std::string text = util::shorten(event.name(), name_width);
      if (event.kind() == Kind::kernel)
        text += fmt::format(" ({})", name_of(selector_.classes().of(event)));
      if (failed != nullptr && failed != clause.filters.data())
        text += fmt::format(", but not {}", failed->text);
      Group& group = groups[text];
      group.filters_passed =
          failed == nullptr ? std::ssize(clause.filters) : failed - clause.filters.data();
      if (group.count++ == 0 || event.start() < group.first.start()) group.first = event;
    }
    std::vector<std::pair<std::string, Group>> ranked(groups.begin(), groups.end());
    util::sort_by(ranked, [](const auto& entry) {
      return std::pair(-entry.second.filters_passed, -entry.second.count);
    });
    std::vector<model::Example> examples;
    examples.reserve(ranked.size());
    for (const auto& [text, group] : ranked)
      examples.push_back(
          {fmt::format("{} × {}", util::with_commas(group.count), text), group.first.place()});
    return examples;
  }

  const Expectation& expectation_;
  Audit& audit_;
  Selector selector_;
};

std::string property_of(const Trace& trace, Property property) {
  if (property == Property::backend) return trace.profile().name;
  const auto value = trace.header().integer(
      property == Property::rank ? "distributedInfo.rank" : "distributedInfo.world_size");
  return value ? std::to_string(*value) : "none";
}

}  // namespace

void judge(const Expectation& expectation, const Trace& trace, Audit& audit) {
  const Clause& clause = expectation.clauses.front();
  if (clause.subject != Subject::trace) return Judge(expectation, trace, audit).run();
  for (const Term& filter : clause.filters) {
    const std::string actual = property_of(trace, filter.property);
    if (filter.holds_for_text(actual)) continue;
    return audit.report(
        1, {.message =
                fmt::format("expected `{}`: its {} is {}", expectation.spec,
                            property_names.at(static_cast<std::size_t>(filter.property)), actual),
            .impact = "the trace may be of another process or machine; its events are unaffected"});
  }
}

}  // namespace tracevet::check
