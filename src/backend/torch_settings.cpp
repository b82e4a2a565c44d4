#include "backend/torch_settings.hpp"

#include <array>
#include <cstdlib>

#include <fmt/format.h>

namespace tracevet::backend {
namespace {

constexpr std::array text_keys{
    "device",         "activity",      "version",        "collectives",  "graph",
    "compiler",       "module",        "tracer",         "architecture", "warp_size",
    "metrics_config", "teardown",      "eager_reattach", "record_limit", "hide_stream_waits",
    "request_types",  "optional_types"};
constexpr std::array list_keys{"metrics",         "metrics_activities",  "metrics_gates",
                               "wait_records",    "metrics_environment", "kernelless_collectives",
                               "healthy_warnings"};

std::map<std::string, std::string> unset_variables(const config::Table& table) {
  std::map<std::string, std::string> variables;
  for (const std::string& name : table.keys()) {
    const std::string value = table.string(name).value_or("");
    const char* own = std::getenv(name.c_str());
    if (own == nullptr || *own == '\0') variables[name] = value;
  }
  return variables;
}

}  // namespace

TorchSettings TorchSettings::parse(const config::Table& table) {
  std::vector<std::string_view> keys{"environment", "fork", "simulated", "needs_overlay", "faults"};
  keys.insert(keys.end(), text_keys.begin(), text_keys.end());
  keys.insert(keys.end(), list_keys.begin(), list_keys.end());
  table.allow_only(keys);
  for (const char* key : {"device", "activity"}) {
    if (!table.has(key)) table.fail(key, fmt::format("the torch table needs '{}'", key));
  }

  TorchSettings settings{
      .environment = unset_variables(table.table("environment")),
      .fork = table.boolean("fork").value_or(false),
      .simulated = table.boolean("simulated").value_or(false) || table.has("tracer"),
      .needs_overlay = table.boolean("needs_overlay").value_or(false),
      .faults = table.strings("faults")};
  for (const char* key : text_keys) {
    if (const auto value = table.string(key)) settings.values[key] = *value;
  }
  for (const char* key : list_keys) {
    if (table.has(key)) settings.values[key] = table.strings(key);
  }
  return settings;
}

std::string TorchSettings::text(const std::string& key) const {
  const auto found = values.find(key);
  return found == values.end() ? "" : std::get<std::string>(found->second);
}

}  // namespace tracevet::backend
