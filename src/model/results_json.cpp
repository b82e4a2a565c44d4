#include "model/results_json.hpp"

#include <nlohmann/json.hpp>

#include "model/document.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::model {
namespace {

using Json = nlohmann::json;

/// Null counts as absent.
const Json* find(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

[[noreturn]] void wrong_type(const char* key) {
  throw util::Error("a \"{}\" has the wrong type", key);
}

template <typename Value>
Value get(const Json& object, const char* key, Value fallback = {}) {
  try {
    const Json* value = find(object, key);
    return value != nullptr ? value->get<Value>() : std::move(fallback);
  } catch (const Json::type_error&) {
    wrong_type(key);
  }
}

std::string text(const Json& object, const char* key) { return get<std::string>(object, key); }

std::string required(const Json& object, const char* key) {
  if (find(object, key) == nullptr) throw util::Error("a \"{}\" is missing", key);
  return text(object, key);
}

util::Nanoseconds time(const Json& object, const char* key) {
  return std::clamp(get<util::Nanoseconds>(object, key), -util::longest_time, util::longest_time);
}

template <typename Item>
std::vector<Item> list(const Json& object, const char* key, Item (*read)(const Json&)) {
  const Json* array = find(object, key);
  if (array == nullptr) return {};
  if (!array->is_array() || !std::ranges::all_of(*array, &Json::is_object)) wrong_type(key);
  std::vector<Item> items;
  for (const Json& item : *array) items.push_back(read(item));
  return items;
}

template <typename Item>
std::optional<Item> part(const Json& object, const char* key, Item (*read)(const Json&)) {
  const Json* value = find(object, key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_object()) wrong_type(key);
  return read(*value);
}

Severity severity_of(const Json& json) {
  return util::parse_enum<Severity>(severity_names, "severity", required(json, "severity"));
}

Example example(const Json& json) {
  Example result{.text = text(json, "text")};
  if (find(json, "line") != nullptr)
    result.place = {get<std::uint64_t>(json, "offset"), get<std::uint64_t>(json, "line")};
  return result;
}

Slice slice(const Json& json) {
  return {text(json, "kind"),        text(json, "name"),        text(json, "row"),
          time(json, "start_ns"),    time(json, "duration_ns"), get<bool>(json, "at_fault"),
          get<bool>(json, "missing")};
}

Arrow arrow(const Json& json) {
  return {get<std::size_t>(json, "from"), get<std::size_t>(json, "to"), get<bool>(json, "missing")};
}

Timeline timeline(const Json& json) {
  Timeline result{list(json, "slices", slice), list(json, "arrows", arrow)};
  for (const Arrow& each : result.arrows) {
    if (std::max(each.from, each.to) >= result.slices.size())
      throw util::Error("an arrow of a timeline has no slice");
  }
  return result;
}

Finding finding(const Json& json) {
  return {{.rule = required(json, "rule"),
           .count = get<std::uint64_t>(json, "count"),
           .message = text(json, "message")},
          severity_of(json),
          text(json, "impact"),
          text(json, "path"),
          list(json, "examples", example),
          part(json, "timeline", timeline)};
}

ExpectationOutcome expectation(const Json& json) {
  return {text(json, "spec"), get<bool>(json, "met")};
}

std::vector<Coverage> coverage(const Json& json) {
  std::vector<Coverage> rules;
  for (const auto& rule : json.items())
    rules.push_back({rule.key(), get<std::uint64_t>(rule.value(), "checked")});
  return rules;
}

TraceReport trace(const Json& json) {
  return {.path = required(json, "path"),
          .backend = text(json, "backend"),
          .events = get<std::uint64_t>(json, "events"),
          .rules = part(json, "rules", coverage).value_or(std::vector<Coverage>()),
          .expectations = list(json, "expectations", expectation),
          .findings = list(json, "findings", finding),
          .repeat = text(json, "repeat")};
}

Excuse excuse(const Json& json) {
  return {.reason = text(json, "reason"),
          .link = text(json, "link"),
          .expires = text(json, "expires"),
          .shipped = get<bool>(json, "shipped")};
}

Result result(const Json& json) {
  Result read{.backend = required(json, "backend"),
              .scenario = required(json, "scenario"),
              .status = util::parse_enum<Status>(status_names, "status", required(json, "status")),
              .reason = text(json, "reason"),
              .detail = text(json, "detail"),
              .folder = text(json, "folder"),
              .repeat = text(json, "repeat"),
              .duration = time(json, "duration_ns"),
              .traces = list(json, "traces", trace),
              .known = part(json, "known", excuse),
              .log = text(json, "log")};
  // The contract promises only the result's own list.
  if (auto findings = list(json, "findings", finding); read.traces.empty() && !findings.empty())
    read.traces.push_back({.findings = std::move(findings)});
  return read;
}

BackendFacts backend_facts(const Json& json) {
  return {.name = text(json, "name"),
          .built = get<bool>(json, "built"),
          .available = get<bool>(json, "available"),
          .reason = text(json, "reason"),
          .devices = get<std::int64_t>(json, "devices"),
          .device_name = text(json, "device_name"),
          .architecture = text(json, "architecture"),
          .warp_size = get<std::int64_t>(json, "warp_size"),
          .runtime_version = text(json, "runtime_version"),
          .collectives = text(json, "collectives")};
}

Candidate candidate(const Json& json) {
  return {.route = text(json, "route"),
          .path = text(json, "path"),
          .sha256 = text(json, "sha256"),
          .commit = text(json, "commit"),
          .host_commit = text(json, "host_commit")};
}

Facts facts(const Json& json) {
  return {.python = text(json, "python"),
          .python_version = text(json, "python_version"),
          .torch_version = text(json, "torch_version"),
          .torch_commit = text(json, "torch_commit"),
          .triton_version = text(json, "triton_version"),
          .backends = list(json, "backends", backend_facts),
          .kineto = part(json, "kineto", candidate)};
}

Shard shard(const Json& json) {
  constexpr unsigned most = 1'000'000;
  const Shard read{get(json, "index", 1U), get(json, "count", 1U)};
  if (read.index < 1 || read.index > read.count || read.count > most)
    throw util::Error("there can be no shard {}/{}", read.index, read.count);
  return read;
}

Step step(const Json& json) {
  return {
      .name = text(json, "name"),
      .status = util::parse_enum<StepStatus>(step_status_names, "status", required(json, "status")),
      .command = text(json, "command"),
      .log = text(json, "log"),
      .duration = time(json, "duration_ns")};
}

Comparison comparison(const Json& json) {
  return {.stock = text(json, "stock"),
          .candidate = text(json, "candidate"),
          .compared = get<std::uint64_t>(json, "compared"),
          .broke = get<std::uint64_t>(json, "broke"),
          .fixed = get<std::uint64_t>(json, "fixed")};
}

Source source(const Json& json) {
  return {.path = text(json, "path"),
          .facts = part(json, "facts", facts).value_or(Facts()),
          .shard = part(json, "shard", shard).value_or(Shard()),
          .fault = text(json, "fault"),
          .steps = list(json, "steps", step),
          .comparison = part(json, "comparison", comparison)};
}

PlannedCase planned(const Json& json) {
  return {required(json, "backend"), required(json, "scenario"), get(json, "shard", 1U)};
}

Gap gap(const Json& json) {
  return {text(json, "backend"), text(json, "scenario"), text(json, "reason")};
}

Notice notice(const Json& json) { return {severity_of(json), text(json, "message")}; }

Refusal refusal(const Json& json) { return {text(json, "path"), text(json, "reason")}; }

RunReport run(const Json& json) {
  const Source origin = source(json);
  return {.facts = origin.facts,
          .folder = text(json, "folder"),
          .complete = get(json, "complete", true),
          .results = list(json, "results", result),
          .fault = origin.fault,
          .shard = origin.shard,
          .planned = list(json, "planned", planned),
          .notices = list(json, "notices", notice),
          .steps = origin.steps,
          .comparison = origin.comparison};
}

Summary summary(const Json& json) {
  return {.sources = list(json, "sources", source),
          .results = list(json, "results", result),
          .missing = list(json, "missing", gap),
          .notices = list(json, "notices", notice)};
}

CheckReport check(const Json& json) {
  return {.traces = list(json, "traces", trace),
          .refusals = list(json, "refusals", refusal),
          .strict = get<bool>(json, "strict")};
}

}  // namespace

Results parse_results(std::string_view text) {
  constexpr std::string_view remedy = "name a results.json, or what `--format json` wrote";
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) throw util::Error("it is not JSON, or is cut short; {}", remedy);
  const auto schema = get<std::int64_t>(json, "schema");
  if (schema < 1) throw util::Error("it has no \"schema\"; {}", remedy);
  if (schema > json_schema) {
    throw util::Error("it has schema {}, and this tracevet reads up to {}; upgrade tracevet",
                      schema, json_schema);
  }
  if (find(json, "sources") != nullptr) return summary(json);
  if (find(json, "results") != nullptr) return run(json);
  if (find(json, "traces") != nullptr) return check(json);
  throw util::Error(R"(it has neither "results" nor "traces"; {})", remedy);
}

}  // namespace tracevet::model
