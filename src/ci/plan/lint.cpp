#include "ci/plan/lint.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tracevet::ci {
namespace {

bool matches_any(const Pattern& pattern, const std::vector<Name>& files) {
  return std::ranges::any_of(files, [&](const Name& file) { return pattern.matches(file); });
}

/// Tries the mistakes of those who know .gitignore or a shell, and of a submodule taken for a
/// folder.
std::string remedy_for(const Pattern& pattern, const std::vector<Name>& files) {
  const std::string sign = pattern.excludes() ? "!" : "";
  const std::string body = pattern.text().substr(sign.size());
  std::vector<std::string> guesses{body + (body.ends_with('/') ? "**" : "/**")};
  if (body.ends_with("/**")) guesses.push_back(body.substr(0, body.size() - 3));
  if (body.starts_with('/') || body.starts_with("./"))
    guesses.push_back(body.substr(body.find('/') + 1));
  guesses.push_back("**/" + body);
  for (const std::string& guess : guesses) {
    try {
      if (matches_any(Pattern(guess), files))
        return fmt::format("did you mean {}?", util::quote(sign + guess));
    } catch (const util::Error&) {
      continue;  // Cutting a pattern can leave a bad one, which is no guess.
    }
  }
  return "correct it, or remove it";
}

/// Why no event selects the job on its own account; empty if one can. A full run for a diff that is
/// unknown is a mishap, and does not count.
std::string why_unselectable(const Job& job, const Pipeline& pipeline,
                             const std::vector<bool>& is_inhabited) {
  const Triggers& on = job.triggers;
  if (on.empty()) return "it has no trigger; add one to [ci.on], or to its own 'on'";
  const bool is_sampled = pipeline.full_run_every > 0 && !on.branches.empty();
  const bool has_full_runs = is_sampled || !on.tags.empty() || !on.schedule.empty();
  if (on.manual || (has_full_runs && !job.scarce)) return {};
  if (on.pull_request.empty() && on.merge_queue.empty() && on.branches.empty())
    return "it is scarce, and has only triggers that make full runs; add manual = true to its 'on'";
  const auto has_file = [&](std::size_t set) { return is_inhabited[set]; };
  if (!job.path_sets || std::ranges::any_of(*job.path_sets, has_file)) return {};
  return "no tracked file is in its paths; correct them, or add manual = true to its 'on'";
}

class Linter {
 public:
  Linter(const Pipeline& pipeline, const std::vector<std::string>& files)
      : pipeline_(pipeline), files_(files.begin(), files.end()) {}

  model::PlanLint run() {
    result_ = {.files = files_.size(), .jobs = pipeline_.jobs.size()};
    std::vector<bool> is_inhabited;
    for (const PathSet& set : pipeline_.path_sets) {
      check_patterns(set);
      check_use(set, is_inhabited.size());
      is_inhabited.push_back(std::ranges::any_of(
          files_, [&](const Name& file) { return admitting(set.patterns, file) != nullptr; }));
    }
    check_jobs(is_inhabited);
    std::ranges::stable_sort(result_.problems, {}, &model::LintProblem::line);
    return result_;
  }

 private:
  void report(std::size_t line, std::string message) {
    const auto is_same = [&](const auto& told) {
      return told.line == line && told.message == message;
    };
    // Every job has a copy of the default paths.
    if (std::ranges::none_of(result_.problems, is_same))
      result_.problems.push_back({pipeline_.file, line, std::move(message)});
  }

  void check_patterns(const PathSet& set) {
    result_.patterns += set.patterns.size();
    for (std::size_t item = 0; item < set.patterns.size(); ++item) {
      const Pattern& pattern = set.patterns[item];
      if (matches_any(pattern, files_)) continue;
      report(set.lines[item],
             fmt::format("{} matches no tracked file; {}", util::quote(pattern.text()),
                         remedy_for(pattern, files_)));
    }
  }

  void check_use(const PathSet& set, std::size_t index) {
    const auto uses = [&](const Job& job) {
      return job.path_sets && std::ranges::count(*job.path_sets, index) > 0;
    };
    if (set.lines.empty() || std::ranges::any_of(pipeline_.jobs, uses)) return;
    report(set.lines.front(),
           fmt::format("no job uses the set {}; add it to a job's 'path_sets', or "
                       "remove it",
                       util::quote(set.name)));
  }

  void check_jobs(const std::vector<bool>& is_inhabited) {
    std::vector<std::size_t> order = pipeline_.needs_first();
    std::ranges::reverse(order);
    std::vector<bool> is_needed(order.size());
    for (const std::size_t index : order) {
      const Job& job = pipeline_.jobs[index];
      const std::string why =
          is_needed[index] ? "" : why_unselectable(job, pipeline_, is_inhabited);
      if (!why.empty()) {
        report(job.line, fmt::format("nothing can select the job '{}': {}", job.name, why));
        continue;
      }
      for (const std::string& need : job.needs) is_needed[pipeline_.index_of(need)] = true;
    }
  }

  const Pipeline& pipeline_;
  std::vector<Name> files_;
  model::PlanLint result_;
};

}  // namespace

model::PlanLint lint(const Pipeline& pipeline, const std::vector<std::string>& files) {
  return Linter(pipeline, files).run();
}

}  // namespace tracevet::ci
