#include "suite/saved_run.hpp"

#include <algorithm>

#include "check/checker.hpp"
#include "model/results_file.hpp"
#include "suite/known/verdict.hpp"
#include "suite/out_folder.hpp"
#include "suite/outcome.hpp"
#include "suite/remarks.hpp"
#include "suite/scenarios.hpp"
#include "util/secrets.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

bool is_masked(const model::ExpectationOutcome& each) { return util::has_mask(each.spec); }

/// As a pattern, a mask would match anything, so the run's verdict on such an expectation stands.
model::Outcome judge_record(Record record, const fs::path& folder, const check::Checker& checker,
                            const model::Result& result) {
  const model::Outcome& saved = result.outcome;
  std::size_t lacking = 0;
  for (RecordedTrace& trace : record.traces)
    lacking += std::erase_if(trace.expectations, util::has_mask);
  model::Outcome outcome = outcome_of(record, folder, checker);
  if (lacking == 0) return outcome;

  std::vector<model::TraceReport> traces = outcome.traces;
  // The results hold one try alone. Its miss stands for the others too, if none of them passed.
  const auto is_miss = [](const model::Failure& each) { return util::has_mask(each.expectation); };
  const bool always_failed =
      result.status() != model::Status::flaky && std::ranges::any_of(saved.failures, is_miss);
  std::error_code unknown;
  const bool is_saved = (always_failed || fs::equivalent(saved.folder, folder, unknown)) &&
                        saved.traces.size() == traces.size();
  for (std::size_t index = 0; is_saved && index < traces.size(); ++index) {
    for (const model::ExpectationOutcome& each : saved.traces[index].expectations) {
      if (!is_masked(each)) continue;
      traces[index].expectations.push_back(each);
      --lacking;
    }
    for (const model::Finding& finding : saved.traces[index].findings) {
      if (is_miss(finding)) traces[index].findings.push_back(finding);
    }
  }
  if (lacking != 0) {
    throw util::Error(
        "cannot judge {}: a secret was masked in an expectation, and the results have no verdict "
        "on it; run it again without that secret",
        util::quote(folder.native()));
  }
  const auto failing =
      checker.settings().strict ? model::Severity::warning : model::Severity::error;
  // Its findings are its last failures, and are about to be added again.
  const auto is_failing = [&](const model::Finding& each) { return each.severity <= failing; };
  const std::vector<model::Finding> findings = outcome.findings();
  outcome.failures.erase(outcome.failures.end() - std::ranges::count_if(findings, is_failing),
                         outcome.failures.end());
  return std::move(outcome).with_traces(std::move(traces), failing);
}

std::vector<model::Outcome> judge_attempts(const fs::path& folder, const check::Checker& checker,
                                           KnownEntries known, const model::Result& saved) {
  std::vector<model::Outcome> attempts;
  while (attempts.empty() || fs::exists(folder_of_try(folder, attempts.size()))) {
    const fs::path own = folder_of_try(folder, attempts.size());
    Record record = Record::load(own);
    // A run with today's known failures would not have got this far.
    if (const auto skip = skipped_by(known);
        skip && record.ending.status != model::Status::unsupported)
      record = {.ending = *skip};
    attempts.push_back(judge_record(std::move(record), own, checker, saved));
  }
  return attempts;
}

void remark_on_skips(model::RunReport& report) {
  std::vector<std::string> titles;
  for (const model::Result& result : report.results) {
    if (result.status() == model::Status::skip && !result.verdict.known)
      titles.push_back(result.title());
  }
  if (titles.empty()) return;
  report.notices.push_back({model::Severity::warning,
                            fmt::format("the run skipped {}, which no known failure here allows",
                                        util::list_some(titles, 1))});
}

}  // namespace

std::string results_file_of(const std::string& path) {
  std::error_code unknown;
  if (path != "-" && !fs::exists(path, unknown)) {
    throw util::Error(
        "there is no run in {}; start one with `tracevet run`, or name its --out folder",
        util::quote(path));
  }
  if (!fs::is_directory(path, unknown)) return path;
  if (const auto own = fs::path(path) / OutFolder::results_name; fs::exists(own, unknown))
    return own;
  const std::vector<std::string> found = model::find_results(path);
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    throw util::Error("{} has no {}; name the --out folder of a run", util::quote(path),
                      OutFolder::results_name);
  }
  throw util::Error("{} holds {}; name one, such as {}", util::quote(path),
                    util::count_of(found.size(), "run"),
                    util::quote(fs::path(found.front()).parent_path().native()));
}

model::RunReport read_single_run(const std::string& file) {
  model::Results results = model::read_results(file);
  if (model::RunReport* run = model::single_run(results)) return std::move(*run);
  throw util::Error("{} is not from a single run; name the --out folder of one", util::quote(file));
}

SavedRun::SavedRun(const std::string& folder)
    : file_(results_file_of(folder)), folder_(fs::path(file_).parent_path()) {
  if (file_ == folder) {
    throw util::Error("{} is not a folder; name the --out folder of a run, unpacked",
                      util::quote(folder));
  }
  model::Results results = model::read_results(file_);
  if (auto* run = std::get_if<model::RunReport>(&results)) saved_ = std::move(*run);
  if (saved_.planned.empty()) {
    throw util::Error("{} is not that of a plain `tracevet run`; name a folder within it that is",
                      util::quote(file_));
  }
  if (saved_.results.empty()) {
    throw util::Error("the run of {} was cut short before its first result; run it again",
                      util::quote(file_));
  }
  for (const model::PlannedCase& what : saved_.planned) {
    if (is_plain_name(what.backend) && is_plain_name(what.scenario)) continue;
    throw util::Error("{} is damaged: {} on {} is no scenario's name; ask for the folder again",
                      util::quote(file_), util::quote(what.scenario), util::quote(what.backend));
  }
}

config::Table SavedRun::profiles(const config::Table& own,
                                 std::vector<model::Notice>& notices) const {
  const fs::path file = folder_ / OutFolder::profiles_name;
  if (!fs::is_regular_file(fs::symlink_status(file))) return own;
  config::Table theirs = config::Table::load(file);
  const auto is_only_theirs = [&](const model::PlannedCase& what) {
    return theirs.has(what.backend) && !own.has(what.backend);
  };
  if (std::ranges::none_of(saved_.planned, is_only_theirs)) return own;
  notices.push_back(
      {model::Severity::note,
       fmt::format(
           "the traces were read with the sender's profiles, in {}, whose quirks loosen the rules",
           file.native())});
  return theirs;
}

std::vector<std::string> SavedRun::scenario_names() const {
  std::vector<std::string> names(saved_.planned.size());
  std::ranges::transform(saved_.planned, names.begin(), &model::PlannedCase::scenario);
  return names;
}

model::RunReport SavedRun::judge(const check::Checker& checker, const KnownFailures& known) const {
  model::RunReport report{.facts = saved_.facts,
                          .folder = folder_,
                          .complete = true,
                          .fault = saved_.fault,
                          .shard = saved_.shard,
                          .planned = saved_.planned};
  std::size_t unfinished = 0;
  for (const model::PlannedCase& what : saved_.planned) {
    if (what.shard != saved_.shard.index) continue;
    // The folder of a case that the run did not reach may be an earlier run's.
    if (has_result(what)) {
      report.results.push_back(judge_case(what, checker, known, report.notices));
    } else {
      ++unfinished;
    }
  }
  if (unfinished > 0) {
    report.complete = false;
    report.notices.push_back(
        {model::Severity::error,
         fmt::format("the run was cut short, and lacks {}", util::count_of(unfinished, "result"))});
  }
  remark_on_skips(report);
  add_remarks(report, Idleness::error);
  return report;
}

model::Result SavedRun::judge_case(const model::PlannedCase& what, const check::Checker& checker,
                                   const KnownFailures& known,
                                   std::vector<model::Notice>& notices) const {
  const std::vector<KnownEntry> entries =
      known.applicable(what.scenario, circumstances_of(saved_.facts, what.backend, saved_.fault));
  const auto is_simulated = [&](const model::BackendFacts& backend) {
    return backend.name == what.backend && backend.simulated;
  };
  const auto saved = std::ranges::find_if(saved_.results, [&](const model::Result& each) {
    return each.backend == what.backend && each.scenario == what.scenario;
  });
  model::Result result = settle(
      {what.backend, what.scenario, std::ranges::any_of(saved_.facts.backends, is_simulated)},
      judge_attempts(folder_ / what.backend / what.scenario, checker, entries, *saved), entries,
      notices);

  // Not the saved command, which could be any.
  std::vector<std::string> words{"tracevet", "run", "--backend", what.backend, what.scenario};
  if (!saved_.fault.empty()) words.push_back("--inject=" + saved_.fault);
  result.repeat = util::shell_join(words);
  return result;
}

bool SavedRun::has_result(const model::PlannedCase& what) const {
  return std::ranges::any_of(saved_.results, [&](const model::Result& result) {
    return result.backend == what.backend && result.scenario == what.scenario;
  });
}

}  // namespace tracevet::suite
