#include "diff/runs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diff/survey.hpp"
#include "model/comparison.hpp"
#include "trace/args.hpp"
#include "trace/failure.hpp"
#include "util/text.hpp"

namespace tracevet::diff {
namespace {

namespace fs = std::filesystem;

/// What each run has under one name. Either may be null.
template <typename Item>
using Pairs = std::map<std::string, std::pair<const Item*, const Item*>>;

std::set<std::string> backends_of(const Run& run) {
  std::set<std::string> names;
  for (const model::Result& result : run.report.results) names.insert(result.backend);
  return names;
}

std::vector<std::string> backends_only_in(const Run& run, const Run& other) {
  std::vector<std::string> names;
  std::ranges::set_difference(backends_of(run), backends_of(other), std::back_inserter(names));
  return names;
}

Pairs<model::Result> pair_results(const Run& a, const Run& b) {
  const std::vector<std::string> only_a = backends_only_in(a, b);
  const std::vector<std::string> only_b = backends_only_in(b, a);
  const auto scope_of = [&](const model::Result& result) {
    const bool is_across = only_a.size() == 1 && only_b.size() == 1 &&
                           (result.backend == only_a[0] || result.backend == only_b[0]);
    return fmt::format("{} on {}", result.scenario,
                       is_across ? fmt::format("{} and {}", only_a[0], only_b[0]) : result.backend);
  };
  Pairs<model::Result> pairs;
  for (const model::Result& result : a.report.results) pairs[scope_of(result)].first = &result;
  for (const model::Result& result : b.report.results) pairs[scope_of(result)].second = &result;
  return pairs;
}

std::string file_name(const model::TraceReport& trace) { return fs::path(trace.path).filename(); }

Pairs<model::TraceReport> pair_traces(const model::Result& a, const model::Result& b) {
  Pairs<model::TraceReport> pairs;
  for (const model::TraceReport& trace : a.outcome.traces) pairs[file_name(trace)].first = &trace;
  for (const model::TraceReport& trace : b.outcome.traces) pairs[file_name(trace)].second = &trace;
  return pairs;
}

/// Where the statuses are the same, a trace that only one side wrote is news too.
Shape outcome_of(const model::Result* result, bool with_traces) {
  Shape shape;
  Fact& status = shape.add(Aspect::statuses, "status", 0, Measure::word);
  status.word = result == nullptr ? "absent" : name_of(result->status());
  if (result == nullptr) return shape;
  status.detail = result->verdict.reason;
  for (const model::Failure& failure : result->outcome.failures) {
    // A rule's codes are among the findings.
    if (failure.rule == name_of(result->outcome.status) && !failure.code.empty())
      status.codes.insert(failure.code);
  }
  if (!with_traces) return shape;
  for (const model::TraceReport& trace : result->outcome.traces) {
    shape.add(Aspect::statuses, "traces named " + file_name(trace), 1);
  }
  return shape;
}

model::DiffSide side_of(const Run& run) {
  const std::set<std::string> backends = backends_of(run);
  const std::string& version = run.report.facts.torch_version;
  return {run.name, fmt::format("{}{} on {}", version.empty() ? "" : "PyTorch " + version + ", ",
                                util::count_of(run.report.results.size(), "result"),
                                util::join(std::vector(backends.begin(), backends.end()), ", "))};
}

bool holds(const Run& run, const fs::path& file) {
  std::error_code unusable;
  if (!run.folder || !fs::is_regular_file(file, unusable)) return false;
  const fs::path inside = fs::relative(file, *run.folder, unusable);
  return !inside.empty() && *inside.begin() != "..";
}

/// Adds `after` with only the failures that are new in it, if it has any.
bool add_if_worse(const model::Result& after, const model::Result& before,
                  std::vector<model::Result>& worse) {
  const model::Outcome news{.status = model::Status::fail,
                            .failures = new_or_worse(after.outcome, before.outcome)};
  if (news.failures.empty() || !before.outcome.was_tested()) return false;
  worse.emplace_back(after).verdict = model::Verdict::of(news);
  return true;
}

class RunComparer {
 public:
  RunComparer(const check::Checker& checker, const Run& a, const Run& b, const Options& options)
      : checker_(checker), a_(a), b_(b), options_(options) {}

  model::DiffReport run() {
    for (const auto& [scope, results] : pair_results(a_, b_)) {
      const auto [left, right] = results;
      const bool has_both = left != nullptr && right != nullptr;
      const bool is_same = has_both && left->status() == right->status();
      const std::size_t first = report_.differences.size();
      compare(outcome_of(left, is_same), outcome_of(right, is_same), scope, options_.aspects,
              report_);
      if (!has_both) continue;
      compare_traces(*left, *right, scope);
      explain(*left, *right, scope, first);
    }
    for (const Run* run : {&a_, &b_}) {
      if (!run->report.complete) report_.notes.push_back(run->name + " is of an unfinished run");
    }
    if (traces_missed_ > 0) {
      report_.notes.push_back(fmt::format(
          "only the findings of {} were compared, since a run's folder must hold the trace itself",
          util::count_of(traces_missed_, "trace")));
    }
    return std::move(report_);
  }

 private:
  /// Notes the failures that one side has worse. The differences from `first` on are of this pair.
  void explain(const model::Result& a, const model::Result& b, const std::string& scope,
               std::size_t first) {
    const auto is_of_failure = [](const model::Difference& each) {
      return each.aspect == Aspect::statuses || each.aspect == Aspect::findings;
    };
    const auto own = [&] { return std::span(report_.differences).subspan(first); };
    const bool is_noted = std::ranges::any_of(own(), is_of_failure);
    const auto may_vary = [](const model::Result& it) {
      return it.verdict.known && it.verdict.known->flaky;
    };
    if (!is_noted && (!options_.aspects[static_cast<std::size_t>(Aspect::findings)] ||
                      may_vary(a) || may_vary(b)))
      return;

    const bool is_broken = add_if_worse(b, a, report_.broken);
    if (!add_if_worse(a, b, report_.fixed) && !is_broken) return;
    if (!is_noted) {
      const model::Failure& failure =
          (is_broken ? report_.broken : report_.fixed).back().verdict.unexcused.front();
      report_.differences.push_back({.scope = scope,
                                     .aspect = Aspect::findings,
                                     .subject = failure.id(),
                                     .a = is_broken ? "better" : "worse",
                                     .b = is_broken ? "worse" : "better",
                                     .detail = failure.message});
    }
    for (model::Difference& each : own()) each.is_explained = is_of_failure(each);
  }

  void compare_traces(const model::Result& a, const model::Result& b, const std::string& scope) {
    const Pairs<model::TraceReport> pairs = pair_traces(a, b);
    for (const auto& [name, traces] : pairs) {
      if (traces.first == nullptr || traces.second == nullptr) continue;
      std::optional<Shape> left = shape_of(a_, *traces.first);
      std::optional<Shape> right = left ? shape_of(b_, *traces.second) : std::nullopt;
      if (!left || !right) {
        ++traces_missed_;
        left.emplace();
        right.emplace();
      }
      left->add_findings(*traces.first);
      right->add_findings(*traces.second);
      compare(*left, *right, pairs.size() == 1 ? scope : fmt::format("{}, {}", scope, name),
              options_.aspects, report_);
    }
  }

  bool needs_traces() const {
    return (options_.aspects & ~aspects_of({Aspect::statuses, Aspect::findings})).any();
  }

  std::optional<Shape> shape_of(const Run& run, const model::TraceReport& recorded) const {
    if (!needs_traces()) return Shape();
    if (!holds(run, recorded.path)) return std::nullopt;
    try {
      const auto trace = checker_.read(trace::open_file(recorded.path), {},
                                       trace::with_every_arg(options_.threads));
      if (trace->size() == recorded.events) return survey(*trace);
    } catch (const trace::NotATrace&) {
      return Shape();  // The profiler wrote it so, and the findings say that.
    } catch (...) {
      throw util::Error("{}", trace::explain_failure(recorded.path));
    }
    return std::nullopt;
  }

  const check::Checker& checker_;
  const Run& a_;
  const Run& b_;
  Options options_;
  model::DiffReport report_{.a = side_of(a_), .b = side_of(b_)};
  std::uint64_t traces_missed_ = 0;
};

}  // namespace

model::DiffReport compare_runs(const check::Checker& checker, const Run& a, const Run& b,
                               const Options& options) {
  return RunComparer(checker, a, b, options).run();
}

}  // namespace tracevet::diff
