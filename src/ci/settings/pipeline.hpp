#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ci/settings/job.hpp"

namespace tracevet::ci {

/// The two jobs that every generated workflow has.
constexpr std::string_view plan_job = "plan";
constexpr std::string_view verdict_job = "verdict";

/// Patterns that are read together: an exclusion reaches no further than its set.
struct PathSet {
  std::string name;  ///< Empty for a job's own `paths`.
  Filter patterns;
  std::vector<std::size_t> lines;  ///< Of each pattern.
};

/// The `[ci]` section, checked as a whole.
struct Pipeline {
  std::string file;  ///< That it was read from.
  std::string name;
  std::string workflow;                ///< Its path in the project.
  std::string runner;                  ///< Of the first and last jobs, and of others by default.
  std::optional<std::string> install;  ///< Empty if runners have tracevet.
  std::string before_install;
  std::int64_t full_run_every = 0;  ///< Commits; 0 for never.
  bool cancel_superseded = true;
  Triggers triggers;  ///< That jobs start from.
  std::vector<PathSet> path_sets;
  std::vector<Job> jobs;  ///< As written; at least one.

  /// `file` is empty for the default one.
  static Pipeline parse(const config::Table& root, const std::string& file);

  std::size_t index_of(std::string_view job) const;
  const Job& job_named(std::string_view job) const { return jobs[index_of(job)]; }
  /// Indexes of all jobs, each after those that it needs.
  std::vector<std::size_t> needs_first() const;
  /// Those of its needs that pass artifacts on.
  std::vector<const Job*> suppliers_of(const Job& job) const;
  /// What must start the workflow, so that every job gets its turn.
  Triggers all_triggers() const;
};

}  // namespace tracevet::ci
