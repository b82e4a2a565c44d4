#include "suite/outcome.hpp"

#include <map>

#include "check/checker.hpp"
#include "suite/trace_judge.hpp"
#include "suite/worker_log.hpp"
#include "trace/failure.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

using model::Status;

/// The first failure is the one that is reported.
void fail(model::Outcome& outcome, Status status, model::Failure failure) {
  if (outcome.status == Status::pass) outcome = model::Outcome::of(status, std::move(failure));
}

std::optional<check::Checked> check_trace(const RecordedTrace& recorded, const std::string& path,
                                          const TraceJudge& judge, model::Outcome& outcome) {
  std::vector<check::Expectation> expectations;
  try {
    for (const std::string& spec : recorded.expectations)
      expectations.push_back(check::Expectation::parse(spec));
  } catch (const util::Error& error) {
    fail(outcome, Status::broken, {.code = "bad-expectation", .message = error.what()});
  }
  if (!recorded.written) {
    fail(
        outcome, Status::fail,
        {.code = "no-trace", .message = "exporting the trace left no file named " + recorded.file});
    return std::nullopt;
  }
  try {
    return judge.check(recorded, expectations);
  } catch (...) {
    // The profiler said that it had exported a trace.
    fail(outcome, Status::fail,
         {.code = "unreadable-trace", .message = trace::explain_failure(path)});
    return std::nullopt;
  }
}

/// The end of each rank's log.
std::string logs_in(const std::filesystem::path& folder) {
  std::map<std::string, std::string> tails;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (util::glob_matches("worker*.log", name) && entry.is_regular_file() && !entry.is_symlink())
      tails[name] = log_tail(entry.path());
  }
  std::vector<std::string> parts;
  for (const auto& [name, tail] : tails) {
    if (!tail.empty())
      parts.push_back(tails.size() == 1 ? tail : fmt::format("{}:\n{}", name, tail));
  }
  return util::join(parts, "\n\n");
}

}  // namespace

model::Outcome outcome_of(const Record& record, const std::filesystem::path& folder,
                          const check::Checker& checker) {
  model::Outcome outcome = record.ending;
  TraceJudge judge(checker, folder);
  std::vector<check::Checked> traces;
  std::vector<const RecordedTrace*> sources;
  for (const RecordedTrace& recorded : record.traces) {
    judge.prepare(recorded);
    auto checked = check_trace(recorded, folder / recorded.file, judge, outcome);
    if (!checked) continue;
    traces.push_back(std::move(*checked));
    sources.push_back(&recorded);
  }
  checker.check_as_set(traces);
  std::vector<model::TraceReport> reports;
  reports.reserve(traces.size());
  for (std::size_t index = 0; index < traces.size(); ++index)
    judge.apply_allowances(*sources[index], reports.emplace_back(std::move(traces[index].report)));

  outcome.log = logs_in(folder);
  outcome.folder = folder;
  outcome.duration = record.ending.duration;
  return std::move(outcome).with_traces(std::move(reports), checker.settings().strict
                                                                ? model::Severity::warning
                                                                : model::Severity::error);
}

}  // namespace tracevet::suite
