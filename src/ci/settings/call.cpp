#include "ci/settings/call.hpp"

#include <algorithm>

#include "ci/settings/values.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using Type = config::Table::Type;

struct FilledInput {
  std::string_view name;
  std::string_view source;  ///< The job's key that it comes from.
  bool is_essential = false;
};

constexpr std::array filled_inputs{
    FilledInput{"script", "command", true},    FilledInput{"upload-artifact", "artifacts", true},
    FilledInput{"download-artifact", "needs"}, FilledInput{"runner", "runner"},
    FilledInput{"timeout", "timeout_minutes"}, FilledInput{"docker-image", "container"},
    FilledInput{"submodules", "submodules"},   FilledInput{"ref", "checkout"},
    FilledInput{"secrets-env", "secrets"},     FilledInput{"fetch-depth", "fetch_depth"},
};

/// PyTorch's newer workflow, under whichever repository and ref.
constexpr std::string_view linux_job_v3 = "/linux_job_v3.yml";
/// Those of linux_job_v2.yml that it lacks. GitHub rejects a workflow that passes one.
constexpr auto inputs_of_v2_only =
    std::to_array<std::string_view>({"docker-build-dir", "no-sudo", "run-with-docker"});

void read_input_names(Call& call, const config::Table& renamed) {
  std::array<std::string_view, filled_inputs.size()> names;
  std::ranges::transform(filled_inputs, names.begin(), &FilledInput::name);
  renamed.allow_only(names);
  for (const FilledInput& input : filled_inputs) {
    std::string& name =
        call.input_names.try_emplace(std::string(input.name), input.name).first->second;
    if (!renamed.has(input.name)) continue;
    name = read_line(renamed, input.name);
    if (name.empty() ? input.is_essential : !is_identifier(name, "-"))
      renamed.fail(input.name, "this must be the name of one of the workflow's inputs");
  }
  for (const std::string& input : renamed.keys()) {
    const std::string& name = call.input_names[input];
    for (const auto& [other, other_name] : call.input_names) {
      if (other != input && !name.empty() && is_same_name(name, other_name))
        renamed.fail(input, fmt::format("'{}' goes by this name too; rename one", other));
    }
  }
}

void require_unfilled(const Call& call, const config::Table& with, const std::string& key,
                      const JobTable& table) {
  for (const FilledInput& input : filled_inputs) {
    if (!is_same_name(call.input_names.find(input.name)->second, key)) continue;
    // The job's other settings do not depend on this one, so either way of giving it will do.
    if (input.name == "fetch-depth" && !table.with(input.source).has(input.source)) continue;
    with.fail_at_key(
        key, fmt::format("tracevet fills in this input; set the job's '{}' instead", input.source));
  }
}

void read_inputs(Call& call, const config::Table& with, const JobTable& table,
                 const model::MatrixRow& row) {
  for (const std::string& key : with.keys()) {
    if (!is_identifier(key, "-"))
      with.fail_at_key(key, "an input's name is letters, digits, - and _");
    require_unfilled(call, with, key, table);
    for (const auto& [other, value] : call.inputs) {
      if (other != key && is_same_name(other, key))
        with.fail_at_key(key, fmt::format("GitHub takes this for {}; remove one", other));
    }
    if (with.type_of(key) == Type::boolean) {
      call.inputs[key] = with.boolean(key).value_or(false);
    } else if (with.type_of(key) == Type::integer) {
      call.inputs[key] = with.integer(key).value_or(0);
    } else {
      call.inputs[key] = read_template(with, key, row, Lines::many);
    }
  }
}

/// Defaults may serve jobs on both versions, so only the job's own inputs are mistakes.
void suit_to_v3(Call& call, const config::Table& own_inputs) {
  call.permissions = {{"contents", "read"}, {"id-token", "write"}};
  const auto is_lacking = [](const std::string& input) {
    return std::ranges::count(inputs_of_v2_only, util::lower_case(input)) > 0;
  };
  for (const std::string& key : own_inputs.keys()) {
    if (is_lacking(key))
      own_inputs.fail_at_key(key, "linux_job_v3.yml has no such input; remove it");
  }
  std::erase_if(call.inputs, [&](const auto& input) { return is_lacking(input.first); });
}

}  // namespace

bool Call::passes_secrets() const {
  const auto found = inputs.find("run-with-docker");
  return found == inputs.end() || found->second != Value(false);
}

std::optional<Call> Call::parse(const JobTable& table, const model::MatrixRow& row) {
  Call call{.workflow = read_line(table.with("uses"), "uses")};
  if (call.workflow.empty()) {
    for (const char* key : {"with", "input_names"}) {
      if (table.own.has(key))
        table.own.fail_at_key(key, "this is for a reusable workflow; name one in 'uses'");
    }
    return std::nullopt;
  }
  static const util::Regex address(
      R"(^\./\.github/workflows/[^/@]+\.ya?ml$|^[^./][^/]*/[^/]+/\.github/workflows/[^/]+\.ya?ml@\S+$)");
  if (!address.is_found_in(call.workflow)) {
    table.with("uses").fail("uses",
                            "a reusable workflow is OWNER/REPO/.github/workflows/FILE.yml@REF "
                            "or ./.github/workflows/FILE.yml");
  }
  for (const config::Table& renamed : table.layers("input_names")) read_input_names(call, renamed);
  for (const config::Table& with : table.layers("with")) read_inputs(call, with, table, row);
  if (call.workflow.substr(0, call.workflow.find('@')).ends_with(linux_job_v3))
    suit_to_v3(call, table.own.table("with"));
  return call;
}

}  // namespace tracevet::ci
