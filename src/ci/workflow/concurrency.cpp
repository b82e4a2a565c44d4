// Of the runs that wait in one group, GitHub keeps only the newest. Whatever must not be dropped
// needs a group of its own.

#include "ci/workflow/concurrency.hpp"

#include <algorithm>

#include "ci/workflow/names.hpp"

namespace tracevet::ci {
namespace {

constexpr std::string_view is_pull_request = "github.event_name == 'pull_request'";
constexpr std::string_view is_branch_push =
    "github.event_name == 'push' && github.ref_type == 'branch'";

/// The kind of event, the pull request or ref, and the commit where the condition holds.
std::string scope(std::string_view needs_commit) {
  return fmt::format("{}-{}-{}", expression("github.event_name"),
                     expression("github.event.pull_request.number || github.ref"),
                     expression(fmt::format("{} && github.sha || ''", needs_commit)));
}

Yaml concurrency_of(const std::string& group, bool cancels) {
  return Yaml()
      .add("group", group)
      .add("cancel-in-progress",
           cancels ? Yaml::text(expression(is_pull_request)) : Yaml::boolean(false));
}

}  // namespace

Yaml workflow_concurrency(const Pipeline& pipeline) {
  // A newer run cannot cancel a job of the older one while it waits for all of that to end.
  const auto cancels = [](const Job& job) {
    return job.disabled.empty() && job.concurrency && job.concurrency->cancel_superseded;
  };
  const bool runs_overlap =
      !pipeline.cancel_superseded && std::ranges::any_of(pipeline.jobs, cancels);
  std::string group =
      fmt::format("{}-{}", expression("github.workflow"),
                  scope(runs_overlap ? fmt::format("({} || {})", is_branch_push, is_pull_request)
                                     : std::string(is_branch_push)));
  if (pipeline.all_triggers().schedule.size() > 1) group += expression("github.event.schedule");
  return concurrency_of(group, pipeline.cancel_superseded);
}

Yaml job_concurrency(const Job& job, const Concurrency& concurrency) {
  std::string group = concurrency.group;
  // Legs or jobs of one run would cancel each other in a group that they shared.
  if (concurrency.per_ref || job.legs.size() > 1) group += '-' + own_leg(job);
  if (concurrency.per_ref) group += '-' + scope(is_branch_push);
  return concurrency_of(group, concurrency.cancel_superseded);
}

}  // namespace tracevet::ci
