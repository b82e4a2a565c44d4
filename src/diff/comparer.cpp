#include "diff/comparer.hpp"

#include <filesystem>
#include <variant>

#include "diff/runs.hpp"
#include "diff/survey.hpp"
#include "model/results_file.hpp"
#include "trace/args.hpp"
#include "trace/failure.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::diff {
namespace {

namespace fs = std::filesystem;

struct Surveyed {
  model::DiffSide side;
  Shape shape;
  bool is_empty = false;
};

Surveyed survey_and_check(const check::Checker& checker, const trace::Trace& trace,
                          const std::string& path, unsigned threads) {
  Surveyed surveyed{.side = {path, fmt::format("{}, {}", trace.profile().name,
                                               util::count_of(trace.size(), "event"))},
                    .shape = survey(trace)};
  surveyed.is_empty = surveyed.shape.facts.empty();
  surveyed.shape.add_findings(checker.check(trace, path, {}, threads).report);
  return surveyed;
}

Run read_run(const std::string& path) {
  Run run{.name = path, .report = model::read_run(path)};
  // A copy under another name may lie beside the traces of a later run.
  if (fs::is_directory(path) || fs::path(path).filename() == "results.json")
    run.folder = run.report.folder;
  return run;
}

/// Whether the file is worth reading as results, if only to say what is wrong with them.
bool may_hold_results(const std::string& path) {
  if (path == "-" || !fs::is_regular_file(path)) return false;
  std::array<char, 64> head{};
  const std::size_t size = util::File::open(path).read(head);
  return util::trim({head.data(), size}).starts_with('{');
}

std::variant<Surveyed, Run> load(const check::Checker& checker, const std::string& path,
                                 unsigned threads) {
  if (std::error_code unknown; path != "-" && fs::is_directory(path, unknown))
    return read_run(path);
  try {
    const auto trace = checker.read(trace::open_file(path), {}, trace::with_every_arg(threads));
    return survey_and_check(checker, *trace, path, threads);
  } catch (const trace::NotATrace& error) {
    if (may_hold_results(path)) return read_run(path);
    throw util::Error("{} is not a trace: {}; name a trace, or the folder or results.json of a run",
                      path == "-" ? "standard input" : util::quote(path), error.what());
  } catch (...) {
    throw util::Error("{}", trace::explain_failure(path));
  }
}

model::DiffReport compare_surveyed(const Surveyed& a, const Surveyed& b, Aspects aspects) {
  if (a.is_empty && b.is_empty) {
    throw util::Error("neither {} nor {} has events to compare; see `tracevet check`",
                      util::quote(a.side.path), util::quote(b.side.path));
  }
  model::DiffReport report{.a = a.side, .b = b.side};
  compare(a.shape, b.shape, "", aspects, report);
  return report;
}

}  // namespace

model::DiffReport compare_files(const check::Checker& checker, const std::string& a,
                                const std::string& b, const Options& options) {
  if (a == "-" && b == "-") throw util::Error("only one of the two can be standard input");
  const auto left = load(checker, a, options.threads);
  const auto right = load(checker, b, options.threads);
  if (left.index() != right.index()) {
    const bool is_run_first = std::holds_alternative<Run>(left);
    throw util::Error("{} is a run and {} is a trace; name two runs, or two traces",
                      util::quote(is_run_first ? a : b), util::quote(is_run_first ? b : a));
  }

  const model::DiffReport report =
      std::holds_alternative<Run>(left)
          ? compare_runs(checker, std::get<Run>(left), std::get<Run>(right), options)
          : compare_surveyed(std::get<Surveyed>(left), std::get<Surveyed>(right), options.aspects);
  if (report.compared == 0) {
    throw util::Error("{} and {} have nothing to compare{}", util::quote(a), util::quote(b),
                      options.aspects.all() ? "" : " in those aspects; select others");
  }
  return report;
}

model::DiffReport compare_traces(const check::Checker& checker, const trace::Trace& a,
                                 const std::string& a_path, const trace::Trace& b,
                                 const std::string& b_path) {
  return compare_surveyed(survey_and_check(checker, a, a_path, 1),
                          survey_and_check(checker, b, b_path, 1), Options().aspects);
}

}  // namespace tracevet::diff
