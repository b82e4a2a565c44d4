#include "integrate/upstream/file_run.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tracevet::integrate {

using model::Status;

FileRun::FileRun(const Means& means, const std::vector<Test>& tests) : means_(means) {
  const Test& first = tests.front();
  file_ = {.id = first.id.substr(0, first.id.find("::")), .file = first.file};
  for (const Test& test : tests) waiting_.push_back({test});
}

void FileRun::run() {
  for (const Pending& pending : std::vector(waiting_)) {
    if (const auto excuse = means_.excuses.ruling(pending.test).skip())
      record(pending.test.selector, {.status = Status::skip, .reason = excuse->reason});
  }
  while (!waiting_.empty()) {
    run_session();
    if (waiting_.empty()) std::swap(waiting_, to_retry_);
  }
}

void FileRun::run_session() {
  std::vector<std::string> wanted;
  wanted.reserve(waiting_.size());
  for (const Pending& pending : waiting_) wanted.push_back(pending.test.selector);

  const auto listen = [&](const suite::Json& event) {
    const std::string selector = event.value("selector", "");
    if (event.at("event") == "start")
      means_.on_start({fmt::format("{}::{}", file_.id, selector), file_.file, selector});
    if (event.at("event") == "finish") record(selector, result_of(event));
  };
  const Ending ending = means_.sessions.run({"--rootdir", means_.root, file_.file}, wanted, listen);

  if (ending.unfinished && ending.unfinished->contains("selector")) {
    record(ending.unfinished->at("selector"), result_of(ending));
  } else if (ending.status != Status::pass && waiting_.size() < wanted.size()) {
    charge_the_file(ending);
  }
  if (waiting_.size() < wanted.size()) return;

  // No test ran, and so none would the next time.
  model::Result result = result_of(ending);
  if (result.status == Status::pass) {
    result.status = Status::broken;
    result.reason =
        "pytest did not find it again; see that its file imports alone, and that its "
        "id is the same each time";
  }
  for (const std::string& selector : wanted) record(selector, result);
}

void FileRun::record(const std::string& selector, model::Result result) {
  const auto found = std::ranges::find_if(
      waiting_, [&](const Pending& each) { return each.test.selector == selector; });
  if (found == waiting_.end()) return;
  Pending pending = std::move(*found);
  waiting_.erase(found);
  pending.tries.push_back(std::move(result));
  if (means_.excuses.ruling(pending.test).wants_retry(pending.tries)) {
    to_retry_.push_back(std::move(pending));
  } else {
    means_.on_end(pending.test, std::move(pending.tries));
  }
}

/// Profilers crash as a process shuts down, too.
void FileRun::charge_the_file(const Ending& ending) {
  if (std::exchange(is_file_charged_, true)) return;
  model::Result result = result_of(ending);
  result.reason += ", outside any test";
  means_.on_end(file_, {result});
}

}  // namespace tracevet::integrate
