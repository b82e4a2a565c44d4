#include "check/expect/judge.hpp"

#include <ranges>

#include "check/expect/each.hpp"
#include "check/expect/near_misses.hpp"
#include "check/expect/tally.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

constexpr std::size_t most_examples = 8;  ///< Enough to see what was there.

using enum model::Severity;

std::string with_duration(const Violation& violation) {
  return fmt::format("{}: {}", describe(violation.event),
                     util::format_duration(violation.event.duration()));
}

constexpr std::string_view impact = "the trace does not show what the workload should have done";
constexpr Code too_few{"too-few", error, "fewer events than `count` asks for",
                       "found {found:number}", impact};
constexpr Code too_many = too_few.variant("too-many", error, "more events than `count` allows");
constexpr Code wrong_rows{"wrong-rows", error, "they are on another number of rows",
                          "found {found:row}", impact};
constexpr Code wrong_overlap{"wrong-overlap", error, "their overlap is out of bounds",
                             "found an overlap of {time:time}", impact};
constexpr Code wrong_total{"wrong-total", error, "their total duration is out of bounds",
                           "found a total of {time:time}", impact};
constexpr Code wrong_duration{"wrong-duration",
                              error,
                              "an event's duration is out of bounds",
                              "found {share:event} of another duration",
                              impact,
                              with_duration};
constexpr Code wrong_trace{
    "wrong-trace", error, "the trace has another rank, world size or back end",
    "its {property} is {found}",
    "the trace may be of another process or machine; its events are unaffected"};

std::string name_of(Property property) {
  return std::string(property_names.at(static_cast<std::size_t>(property)));
}

struct Miss {
  Code code;
  Parameters parameters;
  Violations culprits;            ///< Events that break a bound by themselves,
  std::vector<NearMiss> instead;  ///< or else what there was to select from.

  std::string pattern() const {
    return fmt::format("{}{}", parameters.contains("clause") ? "wanted `{clause}`, " : "",
                       code.message);
  }
};

class Judge {
 public:
  Judge(const Expectation& expectation, const Trace& trace, Audit& audit)
      : expectation_(expectation), trace_(trace), audit_(audit), selector_(trace) {}

  void run() {
    const std::span clauses(expectation_.clauses);
    std::vector<Event> selected;
    if (auto miss = apply(clauses.front(), Event(), selected)) {
      const std::string pattern = miss->pattern();
      miss->code.message = pattern;
      if (!miss->culprits.empty())
        return audit_.report(miss->code, miss->culprits, miss->parameters);
      return audit_.report(miss->code, 1, miss->parameters, lines_of(miss->instead, most_examples));
    }
    if (clauses.size() == 1) return;
    mark_unmet();
    Violations unmet;
    for (const Event event : selected) {
      if (is_unmet_.front()[event.id()]) unmet.push_back({event});
    }
    if (unmet.empty()) return;
    const auto inner = [&](const Violation& outer) {
      return miss_under(outer.event, 1).value_or(Miss{too_few});
    };
    Miss first =
        inner(std::ranges::min(unmet, {}, [](const auto& outer) { return outer.event.start(); }));
    first.code.message = "not met under {share:event}";
    first.parameters["total"] = std::ssize(selected);
    audit_.report(first.code, unmet, first.parameters, [&](const Violation& outer) {
      return fmt::format("{}: {}", describe(outer.event), summary(inner(outer)));
    });
  }

 private:
  static std::string summary(const Miss& miss) {
    std::string problem = format_message(miss.pattern(), miss.culprits.size(), miss.parameters);
    if (!miss.culprits.empty())
      return fmt::format("{}, such as {}", problem, with_duration(miss.culprits.front()));
    constexpr std::size_t most_shown = 4;
    std::vector<std::string> parts;
    for (const model::Example& example : lines_of(miss.instead, most_shown))
      parts.push_back(example.text);
    return parts.empty() ? problem
                         : fmt::format("{}; there were {}", problem, util::join(parts, "; "));
  }

  void mark_unmet() {
    const std::vector<Clause>& clauses = expectation_.clauses;
    is_unmet_.assign(clauses.size(), std::vector<bool>(trace_.size()));
    for (std::size_t inner = clauses.size() - 1; inner > 0; --inner) {
      is_unmet_[inner - 1] = find_unmet(selector_, selector_.selected(clauses[inner - 1], {}),
                                        clauses[inner], is_unmet_[inner]);
    }
  }

  /// Explains how the clauses from this one on are missed. It is costly, and so only for examples.
  std::optional<Miss> miss_under(Event scope, std::size_t clause) {
    std::vector<Event> selected;
    if (auto miss = apply(expectation_.clauses[clause], scope, selected)) return miss;
    const auto unmet =
        std::ranges::find_if(selected, [&](Event event) { return is_unmet_[clause][event.id()]; });
    return unmet == selected.end() ? std::nullopt : miss_under(*unmet, clause + 1);
  }

  std::optional<Miss> apply(const Clause& clause, Event scope, std::vector<Event>& selected) {
    selected = selector_.selected(clause, scope);
    for (const Term& bound : clause.bounds) {
      auto miss = breach(clause, bound, selected);
      if (!miss) continue;
      // The message quotes the spec, so only one of several clauses needs naming.
      if (expectation_.clauses.size() > 1)
        miss->parameters["clause"] = clause.selection() + " " + bound.text;
      miss->parameters["subject"] = subject_of(clause);
      if (const Term* filter = filter_at_fault(clause, bound, scope))
        miss->parameters["filter"] = name_of(filter->property);
      if (miss->culprits.empty()) miss->instead = near_misses(selector_, clause, scope);
      return miss;
    }
    return std::nullopt;
  }

  /// "device" where the clause is about one that left nothing in the trace.
  std::string subject_of(const Clause& clause) const {
    const bool is_of_a_device =
        clause.subject >= Subject::call && clause.subject <= Subject::device_annotation;
    if (is_of_a_device && trace_.calls().empty() && trace_.work().empty()) return "device";
    const bool is_copy = std::ranges::any_of(clause.filters, [](const Term& filter) {
      return filter.property == Property::kernel_class && filter.relation == Relation::is &&
             filter.value == "copy";
    });
    return is_copy ? "copy"
                   : std::string(subject_names.at(static_cast<std::size_t>(clause.subject)));
  }

  /// The filter without which the bound would hold: the events are there, but fail it. A later
  /// filter usually tests what the earlier ones select.
  const Term* filter_at_fault(const Clause& clause, const Term& bound, Event scope) {
    for (const Term& suspect : clause.filters | std::views::reverse) {
      std::vector<Event> events = selector_.candidates(clause.subject, scope);
      std::erase_if(events, [&](Event event) {
        return std::ranges::any_of(clause.filters, [&](const Term& filter) {
          return &filter != &suspect && !selector_.passes(filter, event);
        });
      });
      if (!breach(clause, bound, events)) return &suspect;
    }
    return nullptr;
  }

  static std::optional<Miss> breach(const Clause& clause, const Term& bound,
                                    const std::vector<Event>& selected) {
    if (bound.property == Property::duration) {
      Violations culprits;
      for (const Event event : selected) {
        if (!bound.holds_for_number(event.duration())) culprits.push_back({event});
      }
      if (culprits.empty()) return std::nullopt;
      return Miss{wrong_duration, out_of(selected.size()), culprits};
    }
    Tally tally(clause);
    for (const Event event : selected) tally.add(event);
    const std::int64_t found = tally.measure(bound.property);
    if (bound.holds_for_number(found)) return std::nullopt;
    if (bound.property == Property::overlap) return Miss{wrong_overlap, {{"time", found}}};
    if (bound.property == Property::total) return Miss{wrong_total, {{"time", found}}};

    const auto wanted = static_cast<std::int64_t>(bound.number.value_or(0));
    const bool wants_more = found < wanted || bound.relation == Relation::above || found == 0;
    const Code& code = bound.property == Property::rows ? wrong_rows
                       : wants_more                     ? too_few
                                                        : too_many;
    return Miss{code, {{"found", found}, {"wanted", wanted}}};
  }

  const Expectation& expectation_;
  const Trace& trace_;
  Audit& audit_;
  Selector selector_;
  /// By clause and event: whether the later clauses are missed under it.
  std::vector<std::vector<bool>> is_unmet_;
};

std::optional<std::string> property_of(const Trace& trace, Property property) {
  if (property == Property::backend) return trace.profile().name;
  const auto value = trace.header().integer(
      property == Property::rank ? "distributedInfo.rank" : "distributedInfo.world_size");
  return value ? std::optional(std::to_string(*value)) : std::nullopt;
}

void judge_trace(const Clause& clause, const Trace& trace, Audit& audit) {
  for (const Term& filter : clause.filters) {
    const auto actual = property_of(trace, filter.property);
    if (actual && filter.holds_for_text(*actual)) continue;
    return audit.report(
        wrong_trace, 1,
        {{"property", name_of(filter.property)}, {"found", actual.value_or("none")}});
  }
}

}  // namespace

Rule expectation_rule() {
  return {.id = expectation_id,
          .summary = "The trace shows what a scenario, or `--expect`, says that it must.",
          .explanation = Expectation::manual(),
          .codes = {too_few, too_many, wrong_rows, wrong_overlap, wrong_total, wrong_duration,
                    wrong_trace}};
}

std::vector<Found> judge(const Expectation& expectation, const Trace& trace, std::size_t examples) {
  Audit audit(std::max(examples, most_examples), 0);
  if (const Clause& clause = expectation.clauses.front(); clause.subject == Subject::trace) {
    judge_trace(clause, trace, audit);
  } else {
    Judge(expectation, trace, audit).run();
  }
  std::vector<Found> found = audit.take_found();
  for (auto& [finding, violations] : found) {
    finding.rule = expectation_id;
    finding.expectation = expectation.spec;
    finding.message = fmt::format("expected `{}`: {}", expectation.spec, finding.message);
  }
  return found;
}

}  // namespace tracevet::check
