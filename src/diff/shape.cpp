#include "diff/shape.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "check/expect/judge.hpp"
#include "util/sort.hpp"

namespace tracevet::diff {
namespace {

using Key = std::pair<Aspect, std::string>;

/// One side of one fact, which that side may lack.
struct Side {
  Fact fact;
  std::uint64_t total = 0;

  Side(const Shape& shape, const Key& key, const Fact& known)
      : fact{.measure = known.measure, .population = known.population} {
    if (const auto own = shape.facts.find(key); own != shape.facts.end()) fact = own->second;
    if (const auto all = shape.populations.find(fact.population); all != shape.populations.end())
      total = all->second;
  }

  model::Reading reading(bool with_codes) const {
    if (with_codes)
      return fmt::format("{} ({})", fact.word,
                         util::join(std::vector(fact.codes.begin(), fact.codes.end()), ", "));
    if (fact.measure == Measure::word) return fact.word.empty() ? "none" : fact.word;
    if (fact.measure != Measure::share) return fact.count;
    if (total == 1) return fact.count == 0 ? "no" : "yes";
    return fmt::format("{} of {}", util::with_commas(fact.count), util::with_commas(total));
  }
};

/// The first release stored no codes.
bool differ_in_kind(const Side& a, const Side& b) {
  return a.fact.word == b.fact.word && a.fact.codes != b.fact.codes && !a.fact.codes.empty() &&
         !b.fact.codes.empty();
}

bool differ(const Side& a, const Side& b) {
  const bool one_has_none = (a.fact.count == 0) != (b.fact.count == 0);
  switch (a.fact.measure) {
    case Measure::count: return a.fact.count != b.fact.count;
    case Measure::word: return a.fact.word != b.fact.word || differ_in_kind(a, b);
    case Measure::share:
      // That the populations differ is a fact of its own, and is not said again.
      if (a.total == b.total) return a.fact.count != b.fact.count;
      return one_has_none || (a.fact.count == a.total) != (b.fact.count == b.total);
    default: return one_has_none;
  }
}

/// A rule that had nothing to look at in one format says nothing about the recording.
bool both_can_hold(const Shape& a, const Shape& b, const Key& key, const Fact& fact) {
  if (a.format == b.format) return true;
  if (key.first == Aspect::findings) return a.facts.contains(key) && b.facts.contains(key);
  return !fact.depends_on_format;
}

}  // namespace

Fact& Shape::add(Aspect aspect, std::string subject, std::uint64_t count, Measure measure) {
  Fact& fact = facts[{aspect, std::move(subject)}];
  fact.measure = measure;
  fact.count += count;
  return fact;
}

Fact& Shape::add_share(Aspect aspect, const std::string& population, const std::string& trait,
                       std::uint64_t count) {
  Fact& fact = add(aspect, population + " " + trait, count, Measure::share);
  fact.population = population;
  return fact;
}

void Shape::add_findings(const model::TraceReport& report) {
  const auto entry = [&](const std::string& subject) -> Fact& {
    return add(Aspect::findings, subject, 0, Measure::word);
  };
  for (const model::Coverage& coverage : report.rules) {
    if (coverage.checked > 0) entry(coverage.rule);
  }
  for (const auto& [spec, met] : report.expectations) {
    Fact& fact = entry(fmt::format("expectation `{}`", model::without_measurements(spec)));
    if (!met) fact.word = ++fact.count == 1 ? "missed" : fmt::format("{} missed", fact.count);
  }
  for (const model::Finding& finding : report.findings) {
    if (finding.severity == model::Severity::note || finding.rule == check::expectation_id)
      continue;
    Fact& fact = entry(finding.rule);
    if (!finding.code.empty()) fact.codes.insert(finding.code);
    if (fact.word == name_of(model::Severity::error)) continue;
    fact.word = name_of(finding.severity);
    fact.detail = finding.message;
  }
}

void compare(const Shape& a, const Shape& b, const std::string& scope, Aspects aspects,
             model::DiffReport& report) {
  struct Ranked {
    model::Difference difference;
    std::uint64_t size = 0;
  };
  std::vector<Ranked> found;
  auto all = a.facts;
  all.insert(b.facts.begin(), b.facts.end());
  for (const auto& [key, fact] : all) {
    const Side left(a, key, fact);
    const Side right(b, key, fact);
    if (!aspects[static_cast<std::size_t>(key.first)] || !both_can_hold(a, b, key, fact) ||
        (fact.measure == Measure::own_presence && a.backend != b.backend) ||
        (fact.measure == Measure::share && (left.total == 0 || right.total == 0))) {
      continue;
    }
    ++report.compared;
    if (!differ(left, right)) continue;
    const auto [fewer, more] = std::minmax(left.fact.count, right.fact.count);
    const bool left_explains = left.fact.count > right.fact.count || right.fact.detail.empty();
    found.push_back(
        {.difference = {.scope = scope,
                        .aspect = key.first,
                        .subject = key.second,
                        .a = left.reading(differ_in_kind(left, right)),
                        .b = right.reading(differ_in_kind(left, right)),
                        .detail = (left_explains ? left : right).fact.detail},
         // So that the shares of one population stay together.
         .size = fact.measure == Measure::share ? left.total + right.total : more - fewer});
  }
  util::sort_by(found,
                [](const Ranked& one) { return std::pair(one.difference.aspect, ~one.size); });
  for (Ranked& one : found) report.differences.push_back(std::move(one.difference));
}

}  // namespace tracevet::diff
