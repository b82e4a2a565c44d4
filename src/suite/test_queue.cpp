#include "suite/test_queue.hpp"

#include <algorithm>

#include "suite/known/verdict.hpp"
#include "util/shell.hpp"

namespace tracevet::suite {

TestQueue::Id TestQueue::add(const backend::Profile& backend, const std::string& name,
                             const std::string& selector, std::vector<KnownEntry> known) {
  std::vector<std::string> repeat = options_.repeat;
  repeat.insert(repeat.end(), {"--backend", backend.name, selector});
  tests_.push_back({.result = {.backend = backend.name,
                               .scenario = name,
                               .simulated = backend.torch->simulated,
                               .repeat = util::shell_join(repeat)},
                    .known = std::move(known)});
  return tests_.size() - 1;
}

std::optional<model::Outcome> TestQueue::skip(Id id) const {
  return skipped_by(tests_.at(id).known);
}

void TestQueue::record(Id id, model::Outcome outcome) {
  Test& test = tests_.at(id);
  std::vector<model::Outcome> attempts = test.attempts;
  attempts.push_back(outcome);
  // The failure that a fault causes is no surprise.
  if (!options_.fault.empty() || !needs_retry(attempts, test.known))
    return record_last(id, std::move(outcome));
  test.attempts = std::move(attempts);
}

void TestQueue::record_last(Id id, model::Outcome outcome) {
  Test& test = tests_.at(id);
  test.attempts.push_back(std::move(outcome));
  test.is_settled = true;
  const auto earlier = std::ranges::count_if(std::span(tests_).first(id), &Test::is_settled);
  const model::Result& result =
      *report_.results.insert(report_.results.begin() + earlier,
                              settle(test.result, test.attempts, test.known, report_.notices));
  is_stopped_ = is_stopped_ || (options_.fail_fast && result.fails());
  options_.on_result(result, report_.results.size(), tests_.size());
}

void TestQueue::finish() {
  const auto planned =
      std::ranges::count(report_.planned, report_.shard.index, &model::PlannedCase::shard);
  report_.complete = !is_stopped_ || (std::ranges::all_of(tests_, &Test::is_settled) &&
                                      planned <= std::ssize(tests_));
  if (!report_.complete)
    report_.notices.push_back({model::Severity::note, "--fail-fast left the other tests unrun"});
  add_remarks(report_, options_.idleness);
}

}  // namespace tracevet::suite
