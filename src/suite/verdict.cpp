#include "suite/verdict.hpp"

#include <map>

#include "check/checker.hpp"
#include "suite/worker.hpp"
#include "trace/failure.hpp"
#include "util/glob.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

using model::Status;

/// The first failure is the one that is reported.
void fail(model::Result& result, Status status, std::string reason) {
  if (result.status != Status::pass) return;
  result.status = status;
  result.reason = std::move(reason);
}

std::optional<check::Checked> check_trace(const RecordedTrace& recorded,
                                          const check::Checker& checker, model::Result& result) {
  std::vector<check::Expectation> expectations;
  try {
    for (const std::string& spec : recorded.expectations)
      expectations.push_back(check::Expectation::parse(spec));
  } catch (const util::Error& error) {
    fail(result, Status::broken, error.what());
  }
  if (!recorded.written) {
    fail(result, Status::fail,
         fmt::format("exporting the trace left no file named {}", recorded.file));
    return std::nullopt;
  }
  const std::string path = std::filesystem::path(result.folder) / recorded.file;
  try {
    return checker.check(trace::open_file(path), path, expectations,
                         {.threads = util::available_cores()});
  } catch (...) {
    // The profiler said that it had exported a trace.
    fail(result, Status::fail, trace::explain_failure(path));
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

model::Result judge_record(const Record& record, const std::filesystem::path& folder,
                           const check::Checker& checker) {
  model::Result result{.backend = record.backend,
                       .scenario = record.scenario,
                       .status = record.ending,
                       .reason = record.reason,
                       .detail = record.detail,
                       .folder = folder,
                       .duration = record.duration,
                       .log = logs_in(folder)};
  std::vector<check::Checked> traces;
  for (const RecordedTrace& recorded : record.traces) {
    if (auto checked = check_trace(recorded, checker, result))
      traces.push_back(std::move(*checked));
  }
  checker.check_as_set(traces);
  for (check::Checked& trace : traces) {
    const std::vector<model::Finding>& findings =
        result.traces.emplace_back(std::move(trace.report)).findings;
    if (checker.settings().fails(findings))
      fail(result, Status::fail,
           fmt::format("{}: {}", findings.front().rule, findings.front().message));
  }
  return result;
}

Warnings warnings_of(const check::Checker& checker) {
  return checker.settings().strict ? Warnings::fail : Warnings::pass;
}

}  // namespace tracevet::suite
