#include "integrate/overlay/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "suite/known/draft.hpp"
#include "suite/out_folder.hpp"
#include "util/shell.hpp"
#include "util/sort.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

using model::Result;
using model::Severity;
using model::Status;
using Symptoms = std::vector<std::string>;

bool was_tested(const Result& result) {
  return result.status != Status::unsupported && result.status != Status::skip;
}

std::string symptom_of(const model::Finding& finding) {
  return fmt::format("{}: {}", finding.rule, finding.message);
}

/// A known failure has them too, so that fixing it shows.
Symptoms symptoms_of(const Result& result) {
  if (result.status != Status::known_fail) return suite::symptoms_of(result, suite::Warnings::pass);
  Symptoms symptoms;
  for (const model::Finding& finding : result.findings()) {
    if (finding.severity == Severity::error) symptoms.push_back(symptom_of(finding));
  }
  if (symptoms.empty()) symptoms.push_back("known failure: " + result.reason);
  return symptoms;
}

/// What is left without figures, and without the endings by which "1 copy" and "2 copies" differ.
std::string gist_of(const std::string& symptom) {
  std::istringstream words(suite::generalise(symptom));
  std::string gist;
  for (std::string word; words >> word;)
    gist += word.substr(0, word.find_last_not_of("iesy:,") + 1) + ' ';
  return gist;
}

bool is_among(const std::string& symptom, const Symptoms& others) {
  return std::ranges::count(others, gist_of(symptom), gist_of) > 0;
}

Symptoms only_in(const Result& result, const Result& other) {
  Symptoms symptoms = symptoms_of(result);
  const Symptoms others = symptoms_of(other);
  std::erase_if(symptoms, [&](const std::string& symptom) { return is_among(symptom, others); });
  return symptoms;
}

Result without_findings_of(Result result, const Result& stock) {
  Symptoms shared;
  std::ranges::transform(stock.findings(), std::back_inserter(shared), symptom_of);
  for (model::TraceReport& trace : result.traces) {
    std::erase_if(trace.findings,
                  [&](const auto& finding) { return is_among(symptom_of(finding), shared); });
  }
  return result;
}

/// Why the candidate is to blame for this result, if it is.
std::optional<std::string> regression(const Result& candidate, const Result& stock) {
  if (was_tested(stock) && !was_tested(candidate))
    return fmt::format("it runs only with the stock library: {}", candidate.reason);
  const Symptoms added = only_in(candidate, stock);
  if (!candidate.fails() || added.empty()) return std::nullopt;
  return candidate.findings().empty() ? candidate.reason : added.front();
}

/// What the candidate has put right, if anything.
std::optional<std::string> cure(const Result& candidate, const Result& stock) {
  // What fails only now and then may just not have failed this time.
  if (!was_tested(candidate) || stock.status == Status::flaky || candidate.status == Status::flaky)
    return std::nullopt;
  const Symptoms gone = only_in(stock, candidate);
  if (gone.empty() || !only_in(candidate, stock).empty()) return std::nullopt;
  return gone.front();
}

Result broken(const Result& candidate, const Result& stock, const std::string& why) {
  Result result = without_findings_of(candidate, stock);
  if (!was_tested(result)) result.status = Status::fail;
  result.reason = "broken by the change: " + why;
  return result;
}

Result fixed(const Result& candidate, const Result& stock, const std::string& what) {
  Result result = without_findings_of(candidate, stock);
  const bool still_fails = !symptoms_of(candidate).empty();
  result.status = still_fails ? Status::known_fail : Status::pass;
  result.reason = fmt::format("{}fixed by the change: {}", still_fails ? "partly " : "", what);
  result.known.reset();
  return result;
}

/// One bug can break every result, so this names the rules that they broke, the commonest first.
std::string causes_of(const std::vector<Result>& results) {
  std::map<std::string, std::size_t> counts;
  for (const Result& result : results) {
    if (!result.fails()) continue;
    std::set<std::string> causes;
    for (const model::Finding& finding : result.findings()) {
      if (finding.severity == Severity::error) causes.insert(finding.rule);
    }
    if (causes.empty()) causes.emplace(name_of(result.status));
    for (const std::string& cause : causes) ++counts[cause];
  }
  std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
  util::sort_by(ranked, [](const auto& entry) { return ~entry.second; });
  std::vector<std::string> parts;
  parts.reserve(ranked.size());
  for (const auto& [cause, count] : ranked)
    parts.push_back(fmt::format("{} in {}", cause, util::count_of(count, "result")));
  return util::join(parts, ", ");
}

void add_verdict(model::RunReport& report, const model::Comparison& comparison,
                 std::size_t failing_anyway) {
  const auto note = [&](std::string message) {
    report.notices.push_back({Severity::note, std::move(message)});
  };
  if (failing_anyway > 0)
    note(util::count_of(failing_anyway, "result") + " failed with or without the change");
  const std::vector<std::string> diff{"tracevet", "diff", comparison.stock, comparison.candidate};
  note(fmt::format("for all that the change altered, see `{}`", util::shell_join(diff)));
  if (comparison.broke > 0) note("new with the change: " + causes_of(report.results));
  report.comparison = comparison;
}

model::RunReport compare_with_stock(const model::RunReport& candidate,
                                    const model::RunReport& stock) {
  using Key = std::pair<std::string, std::string>;
  std::map<Key, const Result*> unpaired;
  for (const Result& result : stock.results) unpaired[{result.backend, result.scenario}] = &result;

  model::RunReport report{.facts = candidate.facts,
                          .complete = true,
                          .fault = candidate.fault,
                          .shard = candidate.shard,
                          .notices = candidate.notices};
  model::Comparison comparison{.stock = stock.folder, .candidate = candidate.folder};
  std::size_t failing_anyway = 0;
  // A test file that crashes has a result of its own, which the other run then lacks.
  const Result absent{.status = Status::skip};
  for (const Result& result : candidate.results) {
    const auto pair = unpaired.extract({result.backend, result.scenario});
    const Result& before = pair.empty() ? absent : *pair.mapped();
    if (was_tested(result) || was_tested(before)) ++comparison.compared;
    if (const auto why = regression(result, before)) {
      ++comparison.broke;
      report.results.push_back(broken(result, before, *why));
    } else if (const auto what = cure(result, before)) {
      ++comparison.fixed;
      report.results.push_back(fixed(result, before, *what));
      report.notices.push_back(
          {Severity::note, fmt::format("{} on {} is {}", result.scenario, result.backend,
                                       report.results.back().reason)});
    } else if (!symptoms_of(result).empty()) {
      ++failing_anyway;
    }
  }
  for (const auto& [key, before] : unpaired) {
    if (!was_tested(*before)) continue;
    ++comparison.compared;
    const Result missing{.backend = key.first, .scenario = key.second};
    if (before->fails() && before->scenario.ends_with(".py")) {
      ++comparison.fixed;
      report.results.push_back(fixed(missing, *before, before->reason));
    } else {
      ++comparison.broke;
      report.results.push_back(broken(missing, *before, "it runs only with the stock library"));
      report.results.back().status = Status::fail;
    }
  }
  add_verdict(report, comparison, failing_anyway);
  return report;
}

suite::RunOptions in_subfolder(suite::RunOptions options, const char* name) {
  options.out = std::filesystem::path(options.out) / name;
  return options;
}

}  // namespace

model::RunReport run_compared(const backend::Registry& registry, const OverlayOptions& overlay,
                              const suite::RunOptions& options, const Job& job) {
  if (overlay.library.empty())
    throw util::Error("an overlay needs both --kineto LIB and --kineto-headers DIR");
  // Under torchrun, the results are rank 0's alone.
  std::optional<suite::OutFolder> out;
  const model::RunReport candidate = run_overlaid(
      registry, overlay, in_subfolder(options, "candidate"), [&](const auto& overlaid) {
        if (!options.launch || options.launch->rank == 0)
          out.emplace(options.out).save({.folder = options.out});
        options.on_stage("running with the candidate");
        return job(overlaid);
      });
  options.on_stage("running with the stock library");
  const model::RunReport stock = job(in_subfolder(options, "stock"));
  if (!out) return {};

  model::RunReport changes = compare_with_stock(candidate, stock);
  changes.folder = options.out;
  out->save(changes);
  return changes;
}

}  // namespace tracevet::integrate
