#include "model/comparison.hpp"

#include <functional>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::model {
namespace {

/// Removes each failure in the lists for which one of `earlier` answers. Each can answer for only
/// one.
template <typename Failures>
void drop_earlier(const std::vector<Failures*>& lists, std::vector<Failure> earlier) {
  const auto drop_if = [&](auto answers) {
    for (Failures* failures : lists) {
      std::erase_if(*failures, [&](const Failure& failure) {
        const auto found =
            std::ranges::find_if(earlier, [&](const Failure& it) { return answers(it, failure); });
        if (found == earlier.end()) return false;
        earlier.erase(found);
        return true;
      });
    }
  };
  // One that is unchanged must not lose its counterpart to a new one of the same id.
  drop_if(std::equal_to<>());
  drop_if([](const Failure& old, const Failure& failure) {
    return failure.is_like(old) && !failure.is_worse_than(old);
  });
}

/// What fails only now and then, or differently each time, says nothing about the candidate.
bool is_unsteady(const Result& result) {
  return result.status() == Status::flaky || (result.verdict.known && result.verdict.known->flaky);
}

/// It ended before any trace of its could be judged, and nobody had expected that.
bool was_cut_short(const Result& result) {
  const Status status = result.outcome.status;
  return result.fails() && is_failure(status) && status != Status::fail;
}

/// The candidate's result, less the findings that the stock run has too.
Result news_of(Result result, const Outcome& stock) {
  const std::vector<Finding> findings = stock.findings();
  std::vector<std::vector<Finding>*> lists;
  for (TraceReport& trace : result.outcome.traces) lists.push_back(&trace.findings);
  drop_earlier(lists, {findings.begin(), findings.end()});
  return result;
}

std::optional<Verdict> regression(const Result& candidate, const Result& stock) {
  const Outcome& outcome = candidate.outcome;
  Verdict verdict{.status = Status::fail, .reason = "broken by the change: "};
  if (stock.outcome.was_tested() && !outcome.was_tested()) {
    verdict.reason += "it runs only with the stock library";
    if (!outcome.reason.empty()) verdict.reason += ": " + outcome.reason;
    return verdict;
  }
  // With no steady failure to set it against, a known one stands as it is.
  const bool trusts_excuse = is_unsteady(candidate) || !stock.outcome.was_tested();
  const Outcome blamed{.failures = trusts_excuse ? candidate.verdict.unexcused : outcome.failures};
  const std::vector<Failure> added = new_or_worse(blamed, stock.outcome);
  if (added.empty()) return std::nullopt;

  const Failure& first = added.front();
  verdict.status = candidate.fails() ? candidate.status() : outcome.status;
  verdict.reason += outcome.findings().empty() ? first.message : first.headline();
  const auto& before = stock.outcome.failures;
  const auto like = std::ranges::find_if(before, [&](auto& it) { return it.is_like(first); });
  if (!before.empty()) {
    verdict.before = like == before.end() ? "it failed in another way: " + before.front().headline()
                                          : "it failed less badly: " + like->message;
  }
  verdict.unexcused = added;
  return verdict;
}

/// The failures of the stock run that the candidate surely lacks, or has less badly.
std::vector<Failure> cured(const Result& candidate, const Result& stock) {
  if (!candidate.outcome.was_tested() || is_unsteady(stock) || is_unsteady(candidate)) return {};
  return new_or_worse(stock.outcome, candidate.outcome);
}

Verdict verdict_on_cure(const Outcome& outcome, const Failure& gone) {
  const bool is_whole = outcome.failures.empty();
  return {.status = is_whole ? Status::pass : Status::known_fail,
          .reason =
              fmt::format("{}fixed by the change: {}", is_whole ? "" : "partly ", gone.headline())};
}

class Comparer {
 public:
  Comparer(const RunReport& candidate, const RunReport& stock)
      : comparison_{candidate, {.stock = stock.folder, .candidate = candidate.folder}} {
    comparison_.changes.results.clear();
  }

  void add(const Result& candidate, const Result& stock) {
    ComparisonTotals& totals = comparison_.totals;
    if (candidate.outcome.was_tested() || stock.outcome.was_tested()) {
      ++totals.compared;
      totals.backends.insert(candidate.backend);
    }
    if (candidate.outcome.was_tested() && !was_cut_short(candidate))
      judged_.insert(candidate.backend);
    Result news = news_of(candidate, stock.outcome);
    if (auto broken = regression(candidate, stock)) {
      ++totals.broke;
      judged_.insert(candidate.backend);
      news.verdict = std::move(*broken);
    } else if (const std::vector<Failure> gone = cured(candidate, stock); !gone.empty()) {
      ++totals.fixed;
      news.verdict = verdict_on_cure(candidate.outcome, gone.front());
      cures_[gone.front().qualified_code()].push_back(news);
    } else {
      const bool fails_anyway = !candidate.outcome.failures.empty();
      failing_anyway_ += fails_anyway ? 1 : 0;
      if (count_severity(news.outcome.findings(), Severity::warning) == 0 || is_unsteady(news))
        return;
      if (fails_anyway && !stock.outcome.was_tested()) return;  // Its warnings come with it.
      news.verdict = {.status = fails_anyway ? Status::known_fail : Status::pass,
                      .reason = "it has a warning that is new with the change"};
    }
    comparison_.changes.results.push_back(std::move(news));
  }

  Comparison finish() && {
    const ComparisonTotals& totals = comparison_.totals;
    for (const auto& [code, results] : cures_) {
      const std::string others =
          results.size() > 1 ? fmt::format(", like {} more,", results.size() - 1) : "";
      note(fmt::format("{}{} is {}", results.front().title(), others,
                       results.front().verdict.reason));
    }
    if (failing_anyway_ > 0)
      note(util::count_of(failing_anyway_, "result") + " failed with or without the change");
    for (const std::string& backend : totals.backends) {
      if (judged_.contains(backend)) continue;
      comparison_.changes.notices.push_back(
          {Severity::error,
           fmt::format("nothing was tested on {}, as everything there crashed, hung or raised an "
                       "error, with or without the change",
                       backend),
           true});
    }
    if (!totals.stock.empty()) {
      const std::vector<std::string> diff{"tracevet", "diff", totals.stock, totals.candidate};
      note(fmt::format("for all that the change altered, see `{}`", util::shell_join(diff)));
    }
    return std::move(comparison_);
  }

 private:
  void note(std::string message) {
    comparison_.changes.notices.push_back({Severity::note, std::move(message)});
  }

  Comparison comparison_;
  std::map<std::string, std::vector<Result>> cures_;  ///< By the code that is gone.
  std::size_t failing_anyway_ = 0;
  std::set<std::string> judged_;  ///< The back ends on which a result says something of the change.
};

}  // namespace

std::vector<Failure> new_or_worse(const Outcome& after, const Outcome& before) {
  std::vector<Failure> failures = after.failures;
  drop_earlier(std::vector{&failures}, before.failures);
  return failures;
}

Comparison compare(const RunReport& candidate, const RunReport& stock) {
  std::map<std::string, const Result*> unpaired;
  for (const Result& result : stock.results) unpaired[result.title()] = &result;

  Comparer comparer(candidate, stock);
  const Outcome absent{.status = Status::skip};
  for (const Result& result : candidate.results) {
    const auto pair = unpaired.extract(result.title());
    comparer.add(result, pair.empty() ? Result{.outcome = absent} : *pair.mapped());
  }
  for (const auto& [title, before] : unpaired) {
    // A test file has a result of its own only where it crashes.
    const bool is_cured = before->fails() && before->scenario.ends_with(".py");
    comparer.add({.backend = before->backend,
                  .scenario = before->scenario,
                  .simulated = before->simulated,
                  .outcome = is_cured ? Outcome() : absent},
                 *before);
  }
  return std::move(comparer).finish();
}

}  // namespace tracevet::model
