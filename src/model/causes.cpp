#include "model/causes.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "model/consequences.hpp"
#include "util/text.hpp"

namespace tracevet::model {
namespace {

/// One failure or warning of one result.
struct Hit {
  Finding finding;
  const Result* result = nullptr;
  std::uint64_t events = 0;  ///< Of its trace.
  bool is_in_a_trace = false;
};

/// Hits that have the same cause on the face of it.
struct Group {
  std::vector<Hit> hits;
  std::set<const Result*> results;
  std::vector<Hit> consequences;

  const Finding& first() const { return hits.front().finding; }
  bool is_expectation() const { return first().rule == "expectation"; }
  bool is_from_a_rule() const {
    return hits.front().is_in_a_trace && !is_expectation() && !is_from_the_run(first());
  }
  bool is_silent_device() const { return first().text("subject") == "device"; }
};

Finding lift(const Failure& failure) {
  Finding finding;
  static_cast<Failure&>(finding) = failure;
  return finding;
}

std::vector<Hit> hits_of(const Result& result) {
  std::vector<Hit> hits;
  std::vector<Failure> failures =
      result.fails() ? result.verdict.unexcused : std::vector<Failure>();
  const bool may_warn = !result.fails() && !result.verdict.known;
  for (const TraceReport& trace : result.outcome.traces) {
    for (const Finding& finding : trace.findings) {
      const auto failure = std::ranges::find(failures, static_cast<const Failure&>(finding));
      if (failure != failures.end()) {
        failures.erase(failure);
      } else if (!may_warn || finding.severity != Severity::warning) {
        continue;
      }
      hits.push_back({finding, &result, trace.events, true});
    }
  }
  for (const Failure& failure : failures) hits.push_back({lift(failure), &result});
  if (hits.empty() && result.fails()) {
    hits.push_back(
        {lift({.rule = std::string(name_of(result.status())), .message = result.verdict.reason}),
         &result});
  }
  return hits;
}

/// A failure's id, with what it is about in place of the expectation, which is one scenario's.
std::string key_of(const Hit& hit) {
  const Finding& finding = hit.finding;
  std::string about = finding.text("subject") + finding.text("function");
  if (about == "device") return about;
  // One bug in a time or a row shows in every category of event.
  if (is_from_the_run(finding) && finding.code != "wrong-field" && finding.code != "missing-field")
    about.clear();
  // One exception is raised by many statements, and only its words tell it from others of its type.
  if (!hit.is_in_a_trace && finding.parameters.empty()) {
    about = finding.message;
    std::erase_if(about, [](char c) { return c >= '0' && c <= '9'; });
  }
  return fmt::format("{} {} {}", hit.result->fails(), finding.qualified_code(), about);
}

/// Whether the groups are seen together in a way that lets `cause` explain any of `own`.
bool may_follow_from(const Group& own, const Group& cause) {
  if (&own == &cause || cause.hits.empty() || own.is_silent_device() ||
      !cause.hits.front().result->fails())
    return false;
  if (cause.is_silent_device() || !own.hits.front().result->fails()) return true;
  // A rule that also fails without the other has a cause of its own.
  if (own.is_from_a_rule()) return std::ranges::includes(cause.results, own.results);
  // What hits many scenarios may well leave only its effects in another.
  constexpr std::size_t many = 3;
  return cause.results.size() >= many || std::ranges::any_of(own.results, [&](const Result* it) {
           return cause.results.contains(it);
         });
}

bool follows_from(const Hit& hit, const Group& cause) {
  const auto is_near = [&](const Result* other) { return other->backend == hit.result->backend; };
  const bool is_milder = !hit.result->fails() && hit.finding.rule == cause.first().rule;
  return std::ranges::any_of(cause.results, is_near) &&
         (is_milder || can_explain(cause.first(), hit.finding));
}

/// Moves each hit that another group explains to that group, the narrowest groups' first. Only what
/// a trace shows takes part.
void fold(std::vector<Group>& all) {
  std::vector<Group*> groups;
  for (Group& group : all) {
    if (group.hits.front().is_in_a_trace) groups.push_back(&group);
  }
  for (auto each = groups.rbegin(); each != groups.rend(); ++each) {
    Group& own = **each;
    std::vector<Group*> causes = groups;
    std::erase_if(causes, [&](const Group* other) { return !may_follow_from(own, *other); });
    for (Group* cause : causes) {
      const auto moved = std::ranges::stable_partition(
          own.hits, [&](const Hit& hit) { return !follows_from(hit, *cause); });
      std::ranges::move(moved, std::back_inserter(cause->consequences));
      own.hits.erase(moved.begin(), moved.end());
      if (!own.hits.empty()) continue;
      std::ranges::move(own.consequences, std::back_inserter(cause->consequences));
      break;
    }
  }
  std::erase_if(all, [](const Group& group) { return group.hits.empty(); });
}

bool has_device_events(std::span<const Result> results, const std::string& backend) {
  return std::ranges::any_of(results, [&](const Result& result) {
    return result.backend == backend &&
           std::ranges::any_of(result.outcome.traces, &TraceReport::device_events);
  });
}

/// Where the group as a whole says more than its example does.
void generalise(Cause& cause, const Group& group, std::span<const Result> all) {
  const std::string& backend = cause.smallest->backend;
  Finding& example = cause.example;
  if (group.is_silent_device()) {
    example.examples = {{.text = example.message}};
    example.timeline.reset();
    example.message = fmt::format("the {} device recorded no events", backend);
    if (has_device_events(all, backend)) {
      example.message += " in some recordings";
    } else if (!cause.smallest->simulated) {
      example.message += ", so it probably has no Kineto plugin";
    }
    example.impact = "those traces show the host's operators, and no launch, kernel or copy";
  }
  std::set<std::string> operators;
  for (const Hit& hit : group.hits) operators.insert(hit.finding.text("operator"));
  if (operators.contains("")) return;
  example.message = fmt::format("the {} device lacks {}: {}", backend,
                                util::count_of(operators.size(), "operator"),
                                util::join(std::vector(operators.begin(), operators.end()), ", "));
  example.impact = "each scenario stopped at the first that it lacks, so it may need more";
  cause.has_evidence = false;
}

Cause cause_of(const Group& group, std::span<const Result> all) {
  const Hit& smallest = *std::ranges::min_element(group.hits, {}, &Hit::events);
  Cause cause{.example = smallest.finding,
              .smallest = smallest.result,
              .has_evidence = !smallest.is_in_a_trace};
  std::set<const Result*> results;
  for (const Hit& hit : group.hits) results.insert(hit.result);
  for (const Hit& hit : group.consequences) {
    results.insert(hit.result);
    ++cause.consequences[hit.finding.rule];
  }
  cause.results.assign(results.begin(), results.end());
  generalise(cause, group, all);
  return cause;
}

}  // namespace

std::vector<Cause> causes_of(std::span<const Result> results) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> index_of;
  for (const Result& result : results) {
    for (Hit& hit : hits_of(result)) {
      const auto [entry, is_new] = index_of.emplace(key_of(hit), groups.size());
      Group& group = is_new ? groups.emplace_back() : groups[entry->second];
      group.results.insert(&result);
      group.hits.push_back(std::move(hit));
    }
  }
  // A rule tells what is wrong, and an expectation only that something is.
  std::ranges::stable_sort(groups, {}, [](const Group& group) {
    return std::tuple(!group.hits.front().result->fails(), !group.is_silent_device(),
                      !group.is_from_a_rule(), ~group.results.size());
  });
  fold(groups);

  std::vector<Cause> causes;
  causes.reserve(groups.size());
  for (const Group& group : groups) causes.push_back(cause_of(group, results));
  return causes;
}

}  // namespace tracevet::model
