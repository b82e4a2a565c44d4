#include "integrate/upstream/backend_run.hpp"

#include <algorithm>
#include <iterator>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

using model::Outcome;
using model::Status;

void BackendRun::run(const UpstreamOptions& upstream, const suite::OutFolder& out) {
  options_.on_activity("collecting tests");
  const Collection collection = collect(pytest_, upstream.tests);
  root_ = collection.root;
  std::vector<File> files = plan(collection.tests);
  for (const auto& [file, outcome] : collection.uncollected) {
    if (options_.shard.index != 1 || queue_.is_stopped()) break;
    const Id id = enqueue(file);
    queue_.record_last(id, located(queue_.skip(id).value_or(outcome)));
  }

  for (File& file : files) {
    out.save(options_.amend(report_));
    for (const auto& [selector, id] : next_of(file)) {
      if (auto skip = queue_.skip(id)) queue_.record(id, located(std::move(*skip)));
    }
    for (Tests due = next_of(file); !due.empty(); due = next_of(file)) run_session(file, due);
  }
  if (upstream.audit) {
    std::ranges::copy(excuses_.audit(collection, upstream.tests, report_.results),
                      std::back_inserter(report_.notices));
  }
}

std::vector<BackendRun::File> BackendRun::plan(const std::vector<Test>& tests) {
  if (options_.shard.index > tests.size()) {
    throw util::Error("shard {} would run none of the {}; use fewer shards", options_.shard.index,
                      util::count_of(tests.size(), "test"));
  }
  std::vector<File> files;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const Test& test = tests[index];
    util::hold_as_input(test.file);
    const auto shard = static_cast<unsigned>(index % options_.shard.count) + 1;
    report_.planned.push_back({pytest_.options().profile.name, test.id, shard});
    if (shard != options_.shard.index) continue;
    auto file = std::ranges::find(files, test.file, [](const File& it) { return it.itself.file; });
    if (file == files.end())
      file = files.insert(file, {.itself = {test.id.substr(0, test.id.find("::")), test.file}});
    file->tests[test.selector] = enqueue(test);
  }
  return files;
}

BackendRun::Id BackendRun::enqueue(const Test& test) {
  const std::string path = std::filesystem::proximate(test.file);
  return queue_.add(pytest_.options().profile, test.id,
                    test.selector.empty() ? path : path + "::" + test.selector,
                    excuses_.applicable(test));
}

BackendRun::Tests BackendRun::next_of(const File& file) const {
  std::map<std::size_t, Tests> by_attempts;
  for (const auto& [selector, id] : file.tests) {
    if (queue_.is_due(id)) by_attempts[queue_.attempts_at(id)][selector] = id;
  }
  if (by_attempts.empty()) return {};
  return options_.fail_fast ? by_attempts.rbegin()->second : by_attempts.begin()->second;
}

void BackendRun::run_session(File& file, Tests waiting) {
  std::vector<std::string> wanted;
  for (const auto& [selector, id] : waiting) wanted.push_back(selector);
  bool is_cut_short = false;
  const auto record = [&](const std::string& selector, const Outcome& outcome) {
    const auto test = waiting.extract(selector);
    if (!test) return;
    queue_.record(test.mapped(), located(outcome));
    // The rest wait until it is known whether this one ends the run.
    is_cut_short = queue_.is_stopped() || (options_.fail_fast && queue_.is_due(test.mapped()));
  };
  const auto listen = [&](const suite::Json& event) {
    const std::string selector = event.value("selector", "");
    if (event.at("event") == "start") options_.on_activity(file.itself.id + "::" + selector);
    if (event.at("event") == "finish") record(selector, outcome_of(event));
    return !is_cut_short;
  };
  const PytestExit ending = pytest_.run({"--rootdir", root_, file.itself.file}, wanted, listen);
  if (is_cut_short) return;

  Outcome outcome = ending.outcome;
  if (ending.unfinished && ending.unfinished->contains("selector")) {
    record(ending.unfinished->at("selector"), outcome);
  } else if (waiting.size() == wanted.size()) {
    // No test ran, and so none would the next time.
    if (outcome.status == Status::pass) {
      outcome = Outcome::of(Status::broken,
                            {.code = "not-found",
                             .message = "pytest did not find it again; see that its file imports "
                                        "alone, and that its id is the same each time"});
      outcome.detail = ending.outcome.detail;
    }
    for (const std::string& selector : wanted) record(selector, outcome);
  } else if (outcome.status != Status::pass && !std::exchange(file.is_charged, true)) {
    // Profilers crash as a process shuts down, too.
    outcome.reason = outcome.failures.front().message += ", outside any test";
    queue_.record_last(enqueue(file.itself), located(outcome));
  }
}

Outcome BackendRun::located(Outcome outcome) const {
  outcome.folder = pytest_.options().logs;
  return outcome;
}

}  // namespace tracevet::integrate
