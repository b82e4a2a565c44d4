#include "reduce/oracle.hpp"

#include <algorithm>

namespace tracevet::reduce {
namespace {

using model::Severity;

check::Settings with_every_rule(check::Settings settings) {
  settings.select.clear();
  settings.ignore.clear();
  return settings;
}

}  // namespace

DoubleChecker::DoubleChecker(const backend::Registry& registry, const check::Settings& chosen,
                             std::vector<check::Expectation> expectations)
    : chosen_(registry, chosen),
      every_rule_(registry, with_every_rule(chosen)),
      expectations_(std::move(expectations)) {}

std::unique_ptr<trace::Trace> DoubleChecker::read(std::unique_ptr<trace::Source> file,
                                                  trace::ReadOptions options) const {
  return every_rule_.read(std::move(file), expectations_, std::move(options));
}

Findings DoubleChecker::check(const trace::Trace& trace, unsigned threads) const {
  Findings found{.backend = trace.profile().name, .events = trace.size()};
  found.chosen = chosen_.check(trace, "", expectations_, threads, &found.culprits).report.findings;
  // Alone, a rule can show what the others would have explained away.
  const check::Settings& settings = chosen_.settings();
  found.all = settings.select.empty() && settings.ignore.empty()
                  ? found.chosen
                  : every_rule_.check(trace, "", {}, threads, &found.culprits).report.findings;
  return found;
}

Oracle::Oracle(const DoubleChecker& checker, const Findings& original, Target target)
    : checker_(checker), target_(std::move(target)), backend_(original.backend) {
  for (const auto* findings : {&original.all, &original.chosen}) {
    for (const model::Finding& finding : *findings)
      severities_.emplace(finding.id(), finding.severity);
  }
  for (const auto& [id, violations] : original.culprits) {
    std::vector<std::uint64_t>& offsets = blamed_[id];
    for (const auto& [event, other] : violations) offsets.push_back(event);
    std::ranges::sort(offsets);
  }
}

bool Oracle::start_from(const Draft& draft) {
  verdict_ = judge(draft);
  return verdict_.finding.has_value();
}

bool Oracle::accepts(const Draft& draft, Care care) {
  Verdict next = judge(draft);
  const bool is_good =
      next.finding && std::ranges::includes(verdict_.errors, next.errors) &&
      (care == Care::errors || std::ranges::includes(verdict_.warnings, next.warnings));
  if (is_good) verdict_ = std::move(next);
  return is_good;
}

bool Oracle::is_healthy(std::uint64_t origin) const {
  return std::ranges::none_of(blamed_, [&](const auto& entry) {
    const bool matters =
        entry.first == target_.finding.id() || severities_.at(entry.first) != Severity::note;
    return matters && std::ranges::binary_search(entry.second, origin);
  });
}

Oracle::Verdict Oracle::judge(const Draft& draft) {
  constexpr std::uint64_t cost_of_a_check = 32 << 10;
  const Draft::Rendering rendering = draft.render();
  effort_ += cost_of_a_check + rendering.bytes.size();
  Findings found;
  try {
    found = checker_.check(*checker_.read(trace::open_bytes(rendering.bytes), {}), 1);
  } catch (const util::Error&) {
    return {};  // So much has gone that it is no trace.
  }

  const auto blamed_by = [&](const model::Finding& finding) {
    std::set<std::uint64_t> origins;
    for (const auto& [event, other] : found.culprits[finding.id()]) {
      const auto origin = rendering.origins.find(event);
      if (origin != rendering.origins.end()) origins.insert(origin->second);
    }
    return origins;
  };
  Verdict verdict{.backend = found.backend, .events = found.events};
  for (const model::Finding& finding : found.chosen) {
    if (verdict.finding || !is_target(finding, blamed_by(finding))) continue;
    verdict.finding = finding;
    if (is_flaw(finding, blamed_by(finding))) verdict.errors.insert(finding.id());
  }
  for (const model::Finding& finding : found.all) {
    if (finding.severity != Severity::note && is_flaw(finding, blamed_by(finding)))
      (finding.severity == Severity::error ? verdict.errors : verdict.warnings)
          .insert(finding.id());
  }
  if (found.backend != backend_) verdict.warnings.insert(found.backend);
  return verdict;
}

bool Oracle::is_target(const model::Finding& finding, const std::set<std::uint64_t>& blamed) const {
  return finding.id() == target_.finding.id() && finding.severity == target_.finding.severity &&
         std::ranges::includes(finding.parameters, target_.parameters) &&
         (!target_.culprit || blamed.contains(*target_.culprit));
}

bool Oracle::is_flaw(const model::Finding& finding, const std::set<std::uint64_t>& blamed) const {
  const auto severity = severities_.find(finding.id());
  if (severity == severities_.end() || finding.severity < severity->second) return true;
  const auto originals = blamed_.find(finding.id());
  return originals != blamed_.end() && !std::ranges::all_of(blamed, [&](std::uint64_t origin) {
           return std::ranges::binary_search(originals->second, origin);
         });
}

}  // namespace tracevet::reduce
