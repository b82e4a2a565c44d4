#include "model/results_json.hpp"

#include "model/document.hpp"
#include "model/first_release.hpp"

namespace tracevet::model {
namespace {

template <typename Document>
Document read(const Json& json, Document document = {}) {
  from_json(json, document);
  return document;
}

}  // namespace

void after_reading(JsonReader&, Timeline& timeline) {
  for (const Arrow& arrow : timeline.arrows) {
    if (std::max(arrow.from, arrow.to) >= timeline.slices.size())
      throw util::Error("an arrow of a timeline has no slice");
  }
}

void after_reading(JsonReader&, Shard& shard) {
  constexpr unsigned most = 1'000'000;
  if (shard.index < 1 || shard.index > shard.count || shard.count > most)
    throw util::Error("there can be no shard {}/{}", shard.index, shard.count);
}

void add_derived(JsonWriter& json, const TraceReport& trace) {
  Json rules = Json::object();
  for (const Coverage& coverage : trace.rules) rules[coverage.rule] = coverage;
  json("rules", rules);
}

void after_reading(JsonReader& json, TraceReport& trace) {
  std::map<std::string, Coverage> rules;
  json("rules", rules);
  for (const auto& [rule, coverage] : rules) trace.rules.push_back({rule, coverage.checked});
  first_release::name_expectations(trace);
}

void add_derived(JsonWriter& json, const Result& result) {
  json("findings", result.outcome.findings());
}

void add_derived(JsonWriter& json, const RunReport&) {
  json("steps", Json::array())("comparison", nullptr);
}

void after_reading(JsonReader& json, Result& result) {
  // The contract promises only the result's own list.
  if (result.outcome.traces.empty()) {
    TraceReport unnamed;
    json("findings", unnamed.findings);
    if (!unnamed.findings.empty()) result.outcome.traces.push_back(std::move(unnamed));
  }
  if (!json.has("outcome")) first_release::infer_outcome(result);
}

Results parse_results(std::string_view text) {
  constexpr std::string_view remedy = "name a results.json, or what `--format json` wrote";
  const Json json = parse_json(text);
  if (json.is_discarded()) throw util::Error("it is not JSON, or is cut short; {}", remedy);

  JsonReader top{json};
  std::int64_t schema = 0;
  top("schema", schema);
  if (schema < 1) throw util::Error("it has no \"schema\"; {}", remedy);
  if (schema > json_schema) {
    throw util::Error("it has schema {}, and this tracevet reads up to {}; upgrade tracevet",
                      schema, json_schema);
  }
  if (top.has("sources")) return read<Summary>(json);
  if (top.has("results") && top.has("steps") && !json.at("steps").empty())
    return read<Integration>(json, {.run = {.complete = true}});
  if (top.has("comparison")) return read<Comparison>(json, {.changes = {.complete = true}});
  if (top.has("results")) return read<RunReport>(json, {.complete = true});
  if (top.has("traces")) return read<CheckReport>(json);
  throw util::Error(R"(it has neither "results" nor "traces"; {})", remedy);
}

}  // namespace tracevet::model
