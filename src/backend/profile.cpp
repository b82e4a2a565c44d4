#include "backend/profile.hpp"

#include <utility>

#include "util/suggest.hpp"

namespace tracevet::backend {
namespace {

Signs parse_signs(const config::Table& table) {
  table.allow_only({"calls", "categories", "header_keys", "devices"});
  return {.calls = table.strings("calls"),
          .categories = table.strings("categories"),
          .header_keys = table.strings("header_keys"),
          .devices = table.strings("devices")};
}

EventPattern parse_event_pattern(const config::Table& table) {
  table.allow_only({"kind", "categories", "names"});
  const std::string kind = table.string("kind").value_or("");
  EventPattern pattern{
      .kind =
          table.located("kind", [&] { return util::parse_enum<Kind>(kind_names, "kind", kind); }),
      .categories = table.strings("categories"),
      .names = table.strings("names")};
  if (pattern.categories.empty() && pattern.names.empty()) {
    table.fail("categories", "an event pattern needs 'categories', 'names' or both");
  }
  return pattern;
}

void parse_calls(const config::Table& table, Profile& profile) {
  std::vector<std::string_view> keys(role_names.begin(), role_names.end());
  keys.insert(keys.end(), {"flow_starters", "dependent_launches"});
  table.allow_only(keys);
  for (std::size_t role = 0; role < role_names.size(); ++role) {
    profile.calls.at(role) = table.strings(role_names.at(role));
  }
  profile.flow_starters = table.strings("flow_starters");
  profile.dependent_launches = table.strings("dependent_launches");
}

WorkTraits parse_work(const config::Table& table, const WorkTraits& common) {
  table.allow_only({"kernel_args", "launched_kernel_args", "copy_args", "awaited_copies",
                    "collective_kernels", "dependent_launch_since", "host_filed_copies",
                    "drained_by_event_syncs"});
  const auto list = [&](std::string_view key, const std::vector<std::string>& otherwise) {
    return table.has(key) ? table.strings(key) : otherwise;
  };
  return {.kernel_args = list("kernel_args", common.kernel_args),
          .launched_kernel_args = list("launched_kernel_args", common.launched_kernel_args),
          .copy_args = list("copy_args", common.copy_args),
          .awaited_copies = list("awaited_copies", common.awaited_copies),
          .collective_kernels = list("collective_kernels", common.collective_kernels),
          .dependent_launch_since = table.integer("dependent_launch_since").value_or(0),
          .host_filed_copies = table.strings("host_filed_copies"),
          .drained_by_event_syncs = table.boolean("drained_by_event_syncs").value_or(false)};
}

ArgTraits parse_args(const config::Table& table, const ArgTraits& common) {
  table.allow_only({"optional", "unknown_stream", "unlinked_tracer"});
  ArgTraits args{.optional = table.strings("optional"),
                 .unknown_stream = table.integer("unknown_stream"),
                 .unlinked_tracer = table.strings("unlinked_tracer")};
  args.optional.insert(args.optional.end(), common.optional.begin(), common.optional.end());
  return args;
}

std::map<std::string, std::string> parse_strings(const config::Table& table) {
  std::map<std::string, std::string> strings;
  for (const std::string& key : table.keys()) strings[key] = table.string(key).value_or("");
  return strings;
}

Quirks parse_quirks(const config::Table& table) {
  table.allow_only({"calls_overlap", "slices_overlap", "rough_device_clock",
                    "flows_start_at_operators", "work_without_correlation",
                    "correlation_per_thread", "unlisted_devices", "tids_are_not_streams",
                    "bare_collective_kernels", "flowless_driver_calls"});
  const auto flag = [&](std::string_view key) { return table.boolean(key).value_or(false); };
  return {.calls_overlap = flag("calls_overlap"),
          .slices_overlap = flag("slices_overlap"),
          .rough_device_clock = flag("rough_device_clock"),
          .flows_start_at_operators = flag("flows_start_at_operators"),
          .work_without_correlation = flag("work_without_correlation"),
          .correlation_per_thread = flag("correlation_per_thread"),
          .unlisted_devices = flag("unlisted_devices"),
          .tids_are_not_streams = flag("tids_are_not_streams"),
          .bare_collective_kernels = flag("bare_collective_kernels"),
          .flowless_driver_calls = flag("flowless_driver_calls")};
}

Integration parse_integration(const config::Table& table) {
  table.allow_only({"build_variables", "test_variables", "platform", "kineto_symbols"});
  return {.build_variables = parse_strings(table.table("build_variables")),
          .test_variables = parse_strings(table.table("test_variables")),
          .platform = table.string("platform").value_or(""),
          .kineto_symbols = table.strings("kineto_symbols")};
}

bool admits(const util::Globs& patterns, std::string_view text) {
  return patterns.empty() || util::any_matches(patterns, text);
}

}  // namespace

Profile Profile::parse(std::string name, const config::Table& table, const Profile& common) {
  if (table.has("simulates")) table.allow_only({"summary", "simulates", "signs", "torch"});
  table.allow_only({"summary", "simulates", "caveat", "signs", "events", "calls", "work", "args",
                    "quirks", "faults", "torch", "integration", "kernel_names",
                    "kernel_operators"});
  Profile profile{.name = std::move(name),
                  .summary = table.string("summary").value_or(""),
                  .simulates = table.string("simulates").value_or(""),
                  .caveat = table.string("caveat").value_or(""),
                  .signs = parse_signs(table.table("signs")),
                  .work = parse_work(table.table("work"), common.work),
                  .args = parse_args(table.table("args"), common.args),
                  .quirks = parse_quirks(table.table("quirks")),
                  .faults = parse_strings(table.table("faults"))};
  for (const config::Table& pattern : table.tables("events")) {
    profile.events.push_back(parse_event_pattern(pattern));
  }
  profile.events.insert(profile.events.end(), common.events.begin(), common.events.end());
  parse_calls(table.table("calls"), profile);
  if (table.has("torch")) profile.torch = TorchSettings::parse(table.table("torch"));
  profile.integration = parse_integration(table.table("integration"));
  return profile;
}

void Profile::inherit(const Profile& vendor) {
  Profile own = std::exchange(*this, vendor);
  name = std::move(own.name);
  summary = std::move(own.summary);
  simulates = std::move(own.simulates);
  signs = std::move(own.signs);
  torch = std::move(own.torch);
  integration = {.build_variables = vendor.integration.build_variables,
                 .kineto_symbols = vendor.integration.kineto_symbols};
}

std::optional<Kind> Profile::kind_of(std::string_view category, std::string_view event_name) const {
  for (const EventPattern& pattern : events) {
    if (admits(pattern.categories, category) && admits(pattern.names, event_name)) {
      return pattern.kind;
    }
  }
  return std::nullopt;
}

Role Profile::role_of(std::string_view call_name) const {
  for (std::size_t role = 0; role < calls.size(); ++role) {
    if (util::any_matches(calls.at(role), call_name)) return static_cast<Role>(role);
  }
  return Role::none;
}

}  // namespace tracevet::backend
