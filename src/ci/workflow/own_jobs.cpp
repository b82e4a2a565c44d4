#include "ci/workflow/own_jobs.hpp"

#include <algorithm>

#include "ci/plan/step_outputs.hpp"
#include "ci/workflow/names.hpp"
#include "ci/workflow/script.hpp"

namespace tracevet::ci {
namespace {

constexpr std::int64_t own_minutes = 30;  ///< Enough to compile tracevet.

/// It needs only bash, so that it gives its verdict even if tracevet cannot be installed.
/// Each line of JOBS is a name, its result, the files that each leg must have left, and the legs.
/// It lists in TO_MERGE what the report is of. A lost file is listed too, so that the report says
/// so.
constexpr std::string_view judge_script = R"sh(status=0
fail() {
  echo "::error::$1"
  echo "- **$1**" >>"$GITHUB_STEP_SUMMARY"
  status=1
}
[[ $PLAN == success && $PLANNED == \[*\] ]] || fail "there is no plan: its job ended as $PLAN"
compgen -G "$RESULTS/*/out/results.json" >"$TO_MERGE" || true
read -ra planned <<<"${PLANNED//[^[:alnum:]_-]/ }"
for job in "${planned[@]}"; do
  read -ra facts <<<"$(grep "^$job " <<<"$JOBS")"
  case ${facts[1]-} in
    success) ;;
    failure) fail "$job failed" ;;
    cancelled | skipped) fail "$job was ${facts[1]}" ;;
    *) fail "$job is planned but is not in this workflow; run tracevet workflow again" ;;
  esac
  IFS=, read -ra files <<<"${facts[2]-}"
  for leg in "${facts[@]:3}"; do
    lost=
    for file in "${files[@]}"; do
      found=$(compgen -G "$RESULTS/$leg/$file") || lost=yes
      [[ $file == finished ]] || echo "${found:-$RESULTS/$leg/$file}" >>"$TO_MERGE"
    done
    [[ -z $lost || ${facts[1]} != success ]] || fail "$leg left no result"
  done
done
[[ ! -s $TO_MERGE ]] || echo results=true >>"$GITHUB_OUTPUT"
((status)) || echo "Every planned job passed: ${planned[*]:-there were none}" | tee -a "$GITHUB_STEP_SUMMARY"
exit "$status"
)sh";

constexpr std::string_view merge_script = R"sh(status=0
mapfile -t files < <(sort -u "$TO_MERGE")
tracevet report "${files[@]}" --format github \
  --format markdown="$REPORT/report.md" \
  --format html="$REPORT/report.html" \
  --format json="$REPORT/results.json" || status=$?
[[ ! -f $REPORT/report.md ]] || cat "$REPORT/report.md" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
)sh";

Yaml script_step(std::string_view name) { return Yaml().add("name", name).add("shell", "bash"); }

Yaml checkout_inputs() { return Yaml().add("persist-credentials", Yaml::boolean(false)); }

/// Into an environment of its own, which the system's Python cannot refuse.
std::string install_script(const Pipeline& pipeline, const std::string& source) {
  return fmt::format(
      "python3 -m venv \"$RUNNER_TEMP/tracevet\"\n{}"
      "echo \"$RUNNER_TEMP/tracevet/bin\" >>\"$GITHUB_PATH\"\n",
      install_lines(pipeline, source, "\"$RUNNER_TEMP/tracevet/bin/python\""));
}

Yaml& add_runner(Yaml& job, const Pipeline& pipeline, bool checks_out) {
  return job.add("permissions", checks_out ? Yaml().add("contents", "read") : Yaml())
      .add("runs-on", pipeline.runner)
      .add("timeout-minutes", Yaml::number(own_minutes));
}

std::string merge_list() { return in_runner_temp("tracevet-to-merge"); }

std::string files_due(const Work& work) {
  std::string files(finished_file);
  if (work.leaves_results) files += fmt::format(",{}", results_file);
  if (work.leaves_junit) files += fmt::format(",{}", junit_files);
  return files;
}

Yaml judge_step(const Pipeline& pipeline) {
  std::string jobs;
  for (const Job& job : pipeline.jobs) {
    jobs += fmt::format("{} {} {}", job.name, expression(fmt::format("needs.{}.result", job.name)),
                        files_due(job.work));
    for (const Leg& leg : job.legs) jobs += ' ' + leg.name;
    jobs += '\n';
  }
  return script_step("Judge the planned jobs")
      .add("id", "judge")
      .add("if", "always()")
      .add("env", Yaml()
                      .add("PLAN", expression(fmt::format("needs.{}.result", plan_job)))
                      .add("PLANNED", expression(fmt::format("needs.{}.outputs.jobs", plan_job)))
                      .add("RESULTS", in_runner_temp(results_folder))
                      .add("TO_MERGE", merge_list())
                      .add("JOBS", jobs))
      .add("run", judge_script);
}

void add_merge_steps(std::vector<Yaml>& steps, const Pipeline& pipeline, bool checks_out) {
  const std::string_view condition = "always() && steps.judge.outputs.results == 'true'";
  const std::string report_folder = in_runner_temp("tracevet-report");
  if (checks_out)
    steps.emplace_back()
        .add("if", condition)
        .add("uses", checkout_action)
        .add("with", checkout_inputs());
  if (const std::string source = pipeline.install.value_or(""); !source.empty()) {
    steps.push_back(script_step("Install tracevet")
                        .add("if", condition)
                        .add("run", install_script(pipeline, source)));
  }
  steps.push_back(script_step("Merge the results")
                      .add("if", condition)
                      .add("env", Yaml().add("TO_MERGE", merge_list()).add("REPORT", report_folder))
                      .add("run", merge_script));
  steps.emplace_back()
      .add("name", "Upload the report")
      .add("if", condition)
      .add("uses", upload_action)
      .add("with", Yaml()
                       .add("name", "report")
                       .add("path", report_folder)
                       .add("overwrite", Yaml::boolean(true)));
}

}  // namespace

Yaml planning_job(const Pipeline& pipeline, const std::string& config_path) {
  Yaml outputs;
  const auto pass_on = [&](const std::string& name) {
    outputs.add(name, expression("steps.plan.outputs." + name));
  };
  pass_on("any");
  pass_on("jobs");
  for (const Job& job : pipeline.jobs) pass_on(run_output(job.name));

  // All commits, for the merge base and the count, and none of their files' contents.
  std::vector<Yaml> steps;
  steps.emplace_back()
      .add("uses", checkout_action)
      .add("with",
           checkout_inputs().add("fetch-depth", Yaml::number(0)).add("filter", "blob:none"));
  if (const std::string source = pipeline.install.value_or(""); !source.empty())
    steps.push_back(script_step("Install tracevet").add("run", install_script(pipeline, source)));
  steps.push_back(script_step("Choose the jobs")
                      .add("id", "plan")
                      .add("run", tracevet_command("plan", config_path)));

  Yaml job;
  return add_runner(job, pipeline, true)
      .add("outputs", std::move(outputs))
      .add("steps", Yaml::list(std::move(steps)));
}

Yaml final_job(const Pipeline& pipeline) {
  std::vector<Yaml> steps;
  steps.emplace_back()
      .add("name", "Download the results")
      .add("if", fmt::format("needs.{}.outputs.any == 'true'", plan_job))
      .add("uses", download_action)
      .add("with", Yaml()
                       .add("pattern", fmt::format("{}*", results_prefix))
                       .add("merge-multiple", Yaml::boolean(true))
                       .add("path", in_runner_temp(results_folder)));
  steps.push_back(judge_step(pipeline));

  const bool merges =
      std::ranges::any_of(pipeline.jobs, [](const Job& job) { return job.work.has_report(); });
  const std::string source = pipeline.install.value_or("");
  const bool checks_out =
      merges && !source.empty() &&
      (source.find("://") == std::string::npos || !pipeline.before_install.empty());
  if (merges) add_merge_steps(steps, pipeline, checks_out);

  std::vector<std::string> needs{std::string(plan_job)};
  for (const Job& job : pipeline.jobs) needs.push_back(job.name);
  Yaml job = Yaml().add("needs", Yaml::texts(needs)).add("if", "always()");
  return add_runner(job, pipeline, checks_out).add("steps", Yaml::list(std::move(steps)));
}

}  // namespace tracevet::ci
