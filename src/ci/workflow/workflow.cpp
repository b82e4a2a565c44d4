#include "ci/workflow/workflow.hpp"

#include <algorithm>

#include "ci/workflow/concurrency.hpp"
#include "ci/workflow/hardware_job.hpp"
#include "ci/workflow/own_jobs.hpp"
#include "ci/workflow/script.hpp"
#include "util/glob.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const Pipeline& pipeline) {
  return fs::weakly_canonical(fs::absolute(pipeline.file).parent_path());
}

Yaml patterns(const Filter& filter) {
  std::vector<std::string> texts(filter.size());
  std::ranges::transform(filter, texts.begin(), &Pattern::text);
  return Yaml::texts(texts);
}

/// It has no path filter: a workflow that one skips leaves its required check pending.
Yaml events(const Triggers& on) {
  Yaml yaml;
  const auto add_merging = [&](std::string_view event, const Filter& into) {
    if (into.empty()) return;
    yaml.add(event, is_everything(into) ? Yaml::nothing() : Yaml().add("branches", patterns(into)));
  };
  add_merging("pull_request", on.pull_request);
  add_merging("merge_group", on.merge_queue);
  Yaml push;
  if (!on.branches.empty()) push.add("branches", patterns(on.branches));
  if (!on.tags.empty()) push.add("tags", patterns(on.tags));
  if (!on.branches.empty() || !on.tags.empty()) yaml.add("push", std::move(push));
  std::vector<Yaml> times;
  for (const std::string& cron : on.schedule) times.emplace_back().add("cron", cron);
  if (!times.empty()) yaml.add("schedule", Yaml::list(std::move(times)));
  if (on.manual) yaml.add("workflow_dispatch", Yaml::nothing());
  return yaml;
}

}  // namespace

fs::path project_folder(const Pipeline& pipeline) {
  for (fs::path folder = folder_of(pipeline); folder.has_relative_path();
       folder = folder.parent_path()) {
    std::error_code unknown;
    if (fs::exists(folder / ".github", unknown) || fs::exists(folder / ".git", unknown))
      return folder;
  }
  return folder_of(pipeline);
}

bool is_generated_workflow(std::string_view text) {
  const std::vector<std::string_view> lines = util::lines_of(text);
  return lines.size() > 1 &&
         util::glob_matches("# Generated from *. Edit that, and run:", lines[0]) &&
         util::glob_matches("#   tracevet workflow *", lines[1]);
}

std::string generate_workflow(const Pipeline& pipeline) {
  const std::string file = util::quote(pipeline.file);
  const Triggers on = pipeline.all_triggers();
  if (on.empty())
    throw util::Error("{} gives no job a trigger; add one, as pull_request = true, to [ci.on]",
                      file);
  if (!pipeline.install) {
    throw util::Error(
        "{} does not say how jobs install tracevet; set 'install' in [ci] to a git+ URL "
        "or a wheel",
        file);
  }
  const std::string config_path = (folder_of(pipeline) / fs::path(pipeline.file).filename())
                                      .lexically_relative(project_folder(pipeline));
  if (util::printable(config_path) != config_path || config_path.find("${{") != std::string::npos)
    throw util::Error("a workflow cannot name {} safely; rename it", file);

  Yaml jobs;
  jobs.add(plan_job, planning_job(pipeline, config_path));
  for (const Job& job : pipeline.jobs) {
    jobs.add(job.name, hardware_job(pipeline, job, config_path))
        .set_apart(job.disabled.empty() ? "" : "Disabled, so never planned: " + job.disabled);
  }
  jobs.add(verdict_job, final_job(pipeline)).set_apart("Make this job the required check.");

  Yaml workflow;
  workflow.add("name", pipeline.name);
  workflow.add("on", events(on)).set_apart();
  workflow.add("permissions", Yaml()).set_apart();
  workflow.add("concurrency", workflow_concurrency(pipeline)).set_apart();
  workflow.add("jobs", std::move(jobs)).set_apart();
  return fmt::format("# Generated from {}. Edit that, and run:\n#   {} -o {}\n\n{}", config_path,
                     tracevet_command("workflow", config_path),
                     util::shell_join(std::span(&pipeline.workflow, 1)), workflow.dump());
}

}  // namespace tracevet::ci
