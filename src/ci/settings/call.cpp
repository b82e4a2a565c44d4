#include "ci/settings/call.hpp"

#include <algorithm>

#include "ci/settings/values.hpp"
#include "util/regex.hpp"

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
    FilledInput{"secrets-env", "secrets"},
};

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

void read_inputs(Call& call, const config::Table& with, const model::MatrixRow& row) {
  for (const std::string& key : with.keys()) {
    if (!is_identifier(key, "-"))
      with.fail_at_key(key, "an input's name is letters, digits, - and _");
    for (const FilledInput& input : filled_inputs) {
      if (!is_same_name(call.input_names.find(input.name)->second, key)) continue;
      with.fail_at_key(key, fmt::format("tracevet fills in this input; set the job's '{}' instead",
                                        input.source));
    }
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

}  // namespace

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
  for (const config::Table& with : table.layers("with")) read_inputs(call, with, row);
  return call;
}

}  // namespace tracevet::ci
