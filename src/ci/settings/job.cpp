#include "ci/settings/job.hpp"

#include <algorithm>
#include <filesystem>

#include "backend/registry.hpp"
#include "ci/settings/pipeline.hpp"
#include "ci/settings/values.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using Type = config::Table::Type;
using model::MatrixRow;

constexpr auto job_keys = std::to_array<std::string_view>({
    "on",
    "paths",
    "path_sets",
    "scarce",
    "disabled",
    "forks",
    "dependabot",
    "needs",
    "matrix",
    "shards",
    "runner",
    "container",
    "container_options",
    "timeout_minutes",
    "backend",
    "expect_arch",
    "expect_warp_size",
    "check_hardware",
    "checkout",
    "submodules",
    "fetch_depth",
    "env",
    "setup",
    "install",
    "prepare",
    "command",
    "results",
    "junit",
    "artifacts",
    "secrets",
    "permissions",
    "concurrency",
    "uses",
    "with",
    "input_names",
});

constexpr std::int64_t default_minutes = 60;
constexpr std::int64_t most_minutes = 7200;  ///< What GitHub gives a self-hosted runner.

std::vector<Leg> read_legs(const std::string& job, const JobTable& table) {
  const std::vector<MatrixRow> rows = read_matrix(table.with("matrix"));
  const std::int64_t shards = read_count(table.with("shards"), "shards", most_legs).value_or(1);
  if (std::cmp_greater(rows.size() * shards, most_legs)) {
    table.with("matrix").fail(
        "matrix", fmt::format("GitHub runs at most {} jobs of one matrix; split it", most_legs));
  }
  return make_legs(job, rows, shards);
}

std::vector<std::string> read_runner(const config::Table& table, const Job& job) {
  std::vector<std::string> labels = read_list(table, "runner");
  if (labels.empty() || std::ranges::count(labels, "") > 0)
    table.fail("runner", "name the runner's label, such as \"ubuntu-latest\"");
  if (job.call && labels.size() > 1)
    table.fail("runner", "a reusable workflow takes one label; name only that");
  for (const std::string& label : labels)
    table.located("runner", [&] { require_template(label, job.first_row()); });
  return labels;
}

void check_hardware_settings(const Job& job, const JobTable& table,
                             const backend::Registry& backends) {
  const Machine& machine = job.machine;
  for (const char* key : {"expect_arch", "expect_warp_size"}) {
    if (!machine.is_checked && table.own.has(key))
      table.own.fail_at_key(key,
                            "nothing would check this; set 'backend' and not 'check_hardware'");
  }
  for (const Leg& leg : job.legs) {
    if (!machine.backend.empty()) {
      table.with("backend").located("backend",
                                    [&] { backends.named(expand(machine.backend, leg.values)); });
    }
    if (machine.warp_size.empty()) continue;
    table.with("expect_warp_size").located("expect_warp_size", [&] {
      if (util::parse_integer(expand(machine.warp_size, leg.values)).value_or(0) < 1)
        throw util::Error("a warp size is a whole number from 1 up");
    });
  }
}

Machine read_machine(const JobTable& table, const Job& job, const Pipeline& pipeline) {
  const auto text = [&](std::string_view key) {
    return read_template(table.with(key), key, job.first_row());
  };
  Machine machine{
      .runner = table.with("runner").has("runner") ? read_runner(table.with("runner"), job)
                                                   : std::vector{pipeline.runner},
      .container = text("container"),
      .container_options = text("container_options"),
      .timeout_minutes = read_count(table.with("timeout_minutes"), "timeout_minutes", most_minutes)
                             .value_or(default_minutes),
      .backend = text("backend"),
      .architecture = text("expect_arch"),
      .warp_size = read_scalar(table.with("expect_warp_size"), "expect_warp_size")};
  machine.is_checked = table.with("check_hardware").boolean("check_hardware").value_or(true) &&
                       !machine.backend.empty();
  if (table.own.has("container_options") && (job.call || machine.container.empty()))
    table.own.fail_at_key("container_options", "this is for a 'container' on a plain runner");
  return machine;
}

/// The value, which must be one of the choices; the first is the default.
std::string read_choice(const config::Table& table, std::string_view key,
                        std::initializer_list<std::string_view> choices) {
  if (!table.has(key)) return std::string(*choices.begin());
  std::string value = table.type_of(key) == Type::boolean
                          ? fmt::to_string(table.boolean(key).value_or(false))
                          : read_line(table, key);
  if (std::ranges::count(choices, value) == 0)
    table.fail(key, util::unknown_name("value", value, choices));
  return value;
}

void require_variable_name(const config::Table& table, const std::string& name, const Job& job,
                           const std::map<std::string, std::string>& earlier) {
  constexpr std::array own_variables{"TRACEVET_OUT", "TRACEVET_BACKEND", "TRACEVET_SHARD"};
  const auto is_same = [&](std::string_view other) { return is_same_name(name, other); };
  if (!is_identifier(name)) table.fail_at_key(name, "a variable's name is letters, digits and _");
  if (std::ranges::any_of(own_variables, is_same))
    table.fail_at_key(name, "tracevet sets this variable; remove it");
  if (std::ranges::any_of(job.access.secrets, is_same))
    table.fail_at_key(name, "the secret of this name sets this variable; rename it");
  for (const auto& [other, value] : earlier) {
    if (other != name && is_same(other))
      table.fail_at_key(name,
                        fmt::format("GitHub takes this for {}; export one in 'setup'", other));
  }
}

std::map<std::string, std::string> read_environment(const JobTable& table, const Job& job) {
  std::map<std::string, std::string> environment;
  for (const config::Table& layer : table.layers("env")) {
    for (const std::string& name : layer.keys()) {
      require_variable_name(layer, name, job, environment);
      const std::string& value = environment[name] = read_scalar(layer, name);
      layer.located(name, [&] { require_template(value, job.first_row()); });
    }
  }
  return environment;
}

std::vector<std::string> read_artifacts(const config::Table& table, const MatrixRow& row) {
  std::vector<std::string> paths = read_list(table, "artifacts");
  for (std::size_t item = 0; item < paths.size(); ++item) {
    table.located("artifacts", [&] { require_template(paths[item], row); });
    const std::filesystem::path path = paths[item];
    if (path.empty() || path.is_absolute() || std::count(path.begin(), path.end(), "..") > 0 ||
        paths[item].find_first_of("*?[") != std::string::npos)
      table.fail("artifacts", item, "name a file or folder in the checkout, with no wildcards");
  }
  return paths;
}

Work read_work(const JobTable& table, const Job& job, const Pipeline& pipeline) {
  const auto script = [&](std::string_view key) {
    return std::string(
        util::trim(read_template(table.with(key), key, job.first_row(), Lines::many)));
  };
  Work work{.checks_out_head =
                read_choice(table.with("checkout"), "checkout", {"merge", "head"}) == "head",
            .submodules =
                read_choice(table.with("submodules"), "submodules", {"false", "true", "recursive"}),
            .fetch_depth = table.with("fetch_depth").integer("fetch_depth"),
            .environment = read_environment(table, job),
            .setup = script("setup"),
            .install = read_install(table.with("install")).value_or(pipeline.install.value_or("")),
            .prepare = script("prepare"),
            .command = script("command"),
            .artifacts = read_artifacts(table.with("artifacts"), job.first_row())};
  if (work.submodules == "false") work.submodules.clear();
  work.leaves_results = table.with("results").boolean("results").value_or(work.command.empty());
  work.leaves_junit = table.with("junit").boolean("junit").value_or(false);
  if (work.fetch_depth.value_or(0) < 0)
    table.with("fetch_depth").fail("fetch_depth", "this is a number of commits, or 0 for all");
  if (work.command.empty() && job.machine.backend.empty())
    table.own.fail("command", "a job needs a 'command', or a 'backend' to run the suite on");
  return work;
}

std::optional<Concurrency> read_concurrency(const config::Table& table, const MatrixRow& row) {
  if (!table.has("concurrency")) return std::nullopt;
  const config::Table own = table.table("concurrency");
  own.allow_only({"group", "per_ref", "cancel_superseded"});
  Concurrency concurrency{.group = read_template(own, "group", row),
                          .per_ref = own.boolean("per_ref").value_or(true),
                          .cancel_superseded = own.boolean("cancel_superseded").value_or(false)};
  if (concurrency.group.empty())
    own.fail("group", "name the 'group' whose jobs wait for each other");
  if (concurrency.cancel_superseded && !concurrency.per_ref)
    own.fail("per_ref", "with this, 'cancel_superseded' would cancel others' jobs; remove one");
  return concurrency;
}

std::string read_disabled(const config::Table& table) {
  if (table.has("disabled") && table.type_of("disabled") != Type::string)
    table.fail("disabled", "give the reason, as in disabled = \"its runner is unstable\"");
  std::string reason = read_line(table, "disabled");
  if (table.has("disabled") && util::trim(reason).empty())
    table.fail("disabled", "give the reason, or remove this line");
  return reason;
}

}  // namespace

Job Job::parse(std::string name, const JobTable& table, const Pipeline& pipeline,
               const backend::Registry& backends) {
  table.defaults.allow_only(job_keys);
  table.own.allow_only(job_keys);
  Job job{.name = std::move(name),
          .triggers = pipeline.triggers,
          .scarce = table.with("scarce").boolean("scarce").value_or(false),
          .disabled = read_disabled(table.with("disabled")),
          .needs = read_list(table.with("needs"), "needs")};
  for (const config::Table& on : table.layers("on")) job.triggers = job.triggers.overridden_by(on);
  job.legs = read_legs(job.name, table);
  job.call = Call::parse(table, job.first_row());
  job.access = Access::parse(table, job.call);
  job.machine = read_machine(table, job, pipeline);
  check_hardware_settings(job, table, backends);
  job.work = read_work(table, job, pipeline);
  job.concurrency = read_concurrency(table.with("concurrency"), job.first_row());
  return job;
}

}  // namespace tracevet::ci
