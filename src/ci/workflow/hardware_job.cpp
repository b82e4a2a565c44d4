#include "ci/workflow/hardware_job.hpp"

#include <algorithm>

#include "ci/plan/step_outputs.hpp"
#include "ci/workflow/concurrency.hpp"
#include "ci/workflow/names.hpp"
#include "ci/workflow/script.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

std::string head_commit() { return expression("github.event.pull_request.head.sha || github.sha"); }

std::string results_artifact(const Job& job) { return std::string(results_prefix) + own_leg(job); }

/// Without a name, GitHub would show the keys that tracevet adds too.
std::string display_name(const Job& job) {
  std::vector<std::string> values;
  for (const auto& [key, value] : job.first_row()) values.push_back(expression("matrix." + key));
  return fmt::format("{} ({})", job.name, util::join(values, ", "));
}

Yaml strategy(const Pipeline& pipeline, const Job& job) {
  std::vector<Yaml> rows;
  for (const Leg& leg : job.legs) {
    Yaml& row = rows.emplace_back();
    for (const auto& [key, value] : leg.values) row.add(key, value);
    row.add(leg_key(), leg.name);
    for (const Job* supplier : pipeline.suppliers_of(job))
      row.add(supplier_key(*supplier), legs_like(leg, supplier->legs).front()->name);
  }
  return Yaml()
      .add("fail-fast", Yaml::boolean(false))
      .add("matrix", Yaml().add("include", Yaml::list(std::move(rows))));
}

Yaml yaml_of(const Call::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return Yaml::text(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return Yaml::boolean(*flag);
  return Yaml::number(std::get<std::int64_t>(value));
}

/// PyTorch's workflows look each name up as it is written, and give an empty value for a miss.
std::string secrets_env(const Access& access) {
  std::vector<std::string> names;
  for (const std::string& secret : access.secrets)
    names.push_back(is_job_token(secret) ? "github_token" : stored_name(secret));
  return util::join(names, " ");
}

void add_call(Yaml& yaml, const Pipeline& pipeline, const Job& job, const Call& call,
              const std::string& script) {
  Yaml inputs;
  const auto fill = [&](std::string_view input, const Call::Value& value) {
    const std::string& name = call.input_names.find(input)->second;
    if (!name.empty() && value != Call::Value(std::string())) inputs.add(name, yaml_of(value));
  };
  fill("runner", job.machine.runner.front());
  fill("timeout", job.machine.timeout_minutes);
  fill("docker-image", job.machine.container);
  fill("submodules", job.work.submodules);
  if (job.work.fetch_depth) fill("fetch-depth", *job.work.fetch_depth);
  if (job.work.checks_out_head) fill("ref", head_commit());
  fill("secrets-env", secrets_env(job.access));
  for (const Job* supplier : pipeline.suppliers_of(job))
    fill("download-artifact", build_artifact(*supplier, supplier_leg(job, *supplier)));
  fill("upload-artifact", results_artifact(job));
  for (const auto& [name, value] : call.inputs) inputs.add(name, yaml_of(value));
  fill("script", script);

  yaml.add("uses", call.workflow);
  // PyTorch's workflows declare none, so they cannot be passed one by one. The token comes anyway.
  if (!std::ranges::all_of(job.access.secrets, is_job_token)) yaml.add("secrets", "inherit");
  yaml.add("with", std::move(inputs));
}

Yaml checkout_step(const Work& work) {
  Yaml inputs = Yaml().add("persist-credentials", Yaml::boolean(false));
  if (work.checks_out_head) inputs.add("ref", head_commit());
  if (work.fetch_depth) inputs.add("fetch-depth", Yaml::number(*work.fetch_depth));
  if (!work.submodules.empty()) inputs.add("submodules", work.submodules);
  return Yaml().add("uses", checkout_action).add("with", std::move(inputs));
}

Yaml script_step(const Job& job, const std::string& script) {
  Yaml environment;
  const auto variables = variables_of(job);
  for (const auto& [name, value] : variables) environment.add(name, value);
  for (const std::string& name : job.access.secrets)
    environment.add(name, expression("secrets." + name));
  Yaml step = Yaml().add("name", "Run " + job.name).add("shell", "bash");
  if (!variables.empty() || !job.access.secrets.empty()) step.add("env", std::move(environment));
  return step.add("run", script);
}

/// A second attempt of the job replaces what the first has uploaded.
Yaml upload_inputs(const std::string& artifact, std::string_view path) {
  return Yaml()
      .add("name", artifact)
      .add("path", in_runner_temp(path))
      .add("overwrite", Yaml::boolean(true));
}

Yaml steps(const Pipeline& pipeline, const Job& job, const std::string& script) {
  std::vector<Yaml> all{checkout_step(job.work)};
  for (const Job* supplier : pipeline.suppliers_of(job)) {
    all.emplace_back()
        .add("name", "Download the artifacts of " + supplier->name)
        .add("uses", download_action)
        .add("with", Yaml()
                         .add("name", build_artifact(*supplier, supplier_leg(job, *supplier)))
                         .add("path", in_runner_temp(builds_folder)));
  }
  all.push_back(script_step(job, script));
  if (!job.work.artifacts.empty()) {
    all.emplace_back()
        .add("name", "Upload the artifacts")
        .add("uses", upload_action)
        .add("with", upload_inputs(build_artifact(job, own_leg(job)),
                                   fmt::format("{}/{}.tar", builds_folder, own_leg(job))));
  }
  all.emplace_back()
      .add("name", "Upload the results")
      .add("if", "always()")
      .add("uses", upload_action)
      .add("with", upload_inputs(results_artifact(job), results_folder));
  return Yaml::list(std::move(all));
}

void add_runner(Yaml& yaml, const Machine& machine) {
  yaml.add("runs-on", machine.runner.size() == 1 ? Yaml::text(machine.runner.front())
                                                 : Yaml::texts(machine.runner));
  yaml.add("timeout-minutes", Yaml::number(machine.timeout_minutes));
  if (machine.container.empty()) return;
  Yaml container = Yaml().add("image", machine.container);
  if (!machine.container_options.empty()) container.add("options", machine.container_options);
  yaml.add("container", std::move(container));
}

}  // namespace

Yaml hardware_job(const Pipeline& pipeline, const Job& job, const std::string& config_path) {
  const bool has_matrix = !job.first_row().empty();
  std::vector<std::string> needs = job.needs;
  needs.emplace(needs.begin(), plan_job);
  Yaml permissions;
  for (const auto& [scope, level] : job.access.permissions) permissions.add(scope, level);

  Yaml yaml;
  if (has_matrix) yaml.add("name", display_name(job));
  yaml.add("needs", Yaml::texts(needs));
  yaml.add("if", fmt::format("needs.{}.outputs.{} == 'true'", plan_job, run_output(job.name)));
  yaml.add("permissions", std::move(permissions));
  if (has_matrix) yaml.add("strategy", strategy(pipeline, job));
  if (job.concurrency) yaml.add("concurrency", job_concurrency(job, *job.concurrency));

  const std::string script = job_script(pipeline, job, config_path);
  if (job.call) {
    add_call(yaml, pipeline, job, *job.call, script);
  } else {
    add_runner(yaml, job.machine);
    yaml.add("steps", steps(pipeline, job, script));
  }
  return yaml;
}

}  // namespace tracevet::ci
