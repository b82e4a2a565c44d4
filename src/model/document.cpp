#include "model/document.hpp"

#include <nlohmann/json.hpp>

#include "util/text.hpp"

namespace tracevet::model {
namespace {

using Json = nlohmann::ordered_json;

template <typename Item>
Json json_of(const std::vector<Item>& items);

Json json_of(const Example& example) {
  Json json{{"text", example.text}};
  if (example.place)
    json.update({{"line", example.place->line}, {"offset", example.place->offset}});
  return json;
}

Json json_of(const Slice& slice) {
  return {{"kind", slice.kind},
          {"name", slice.name},
          {"row", slice.row},
          {"start_ns", slice.start},
          {"duration_ns", slice.duration},
          {"at_fault", slice.at_fault},
          {"missing", slice.missing}};
}

Json json_of(const Arrow& arrow) {
  return {{"from", arrow.from}, {"to", arrow.to}, {"missing", arrow.missing}};
}

Json json_of(const Finding& finding) {
  Json json{{"rule", finding.rule},
            {"severity", name_of(finding.severity)},
            {"count", finding.count},
            {"message", finding.message},
            {"impact", finding.impact},
            {"path", finding.path},
            {"examples", json_of(finding.examples)}};
  if (const auto& timeline = finding.timeline)
    json["timeline"] = {{"slices", json_of(timeline->slices)},
                        {"arrows", json_of(timeline->arrows)}};
  return json;
}

Json json_of(const ExpectationOutcome& outcome) {
  return {{"spec", outcome.spec}, {"met", outcome.met}};
}

Json json_of(const TraceReport& trace) {
  Json rules = Json::object();
  for (const Coverage& coverage : trace.rules) rules[coverage.rule]["checked"] = coverage.checked;
  return {{"path", trace.path},
          {"backend", trace.backend},
          {"events", trace.events},
          {"rules", rules},
          {"expectations", json_of(trace.expectations)},
          {"findings", json_of(trace.findings)},
          {"repeat", trace.repeat}};
}

Json json_of(const Refusal& refusal) {
  return {{"path", refusal.path}, {"reason", refusal.reason}};
}

Json json_of(const CheckReport& report) {
  return {{"traces", json_of(report.traces)},
          {"refusals", json_of(report.refusals)},
          {"strict", report.strict}};
}

Json json_of(const Reading& reading) {
  return std::visit([](const auto& value) { return Json(value); }, reading);
}

Json json_of(const Difference& difference) {
  return {{"scope", difference.scope},     {"aspect", name_of(difference.aspect)},
          {"subject", difference.subject}, {"a", json_of(difference.a)},
          {"b", json_of(difference.b)},    {"detail", difference.detail}};
}

Json json_of(const DiffSide& side) { return {{"path", side.path}, {"summary", side.summary}}; }

Json json_of(const DiffReport& report) {
  return {{"a", json_of(report.a)},
          {"b", json_of(report.b)},
          {"compared", report.compared},
          {"differences", json_of(report.differences)},
          {"notes", report.notes}};
}

Json json_of(const ListedEvent& event) {
  Json args = Json::object();
  for (const auto& [key, text, is_string] : event.args) {
    args[key] = is_string || !Json::accept(text) ? Json(text) : Json::parse(text);
  }
  return {{"kind", event.kind},
          {"name", event.name},
          {"category", event.category},
          {"class", event.kernel_class},
          {"op", event.op},
          {"launch", event.launch},
          {"pid", event.pid},
          {"tid", event.tid},
          {"start_ns", event.start},
          {"duration_ns", event.duration},
          {"line", event.place.line},
          {"offset", event.place.offset},
          {"args", args}};
}

Json json_of(const EventReport& report) {
  return {{"path", report.path}, {"events", json_of(report.events)}};
}

Json json_of(const Kernel& kernel) {
  Json json{{"name", kernel.name}, {"class", kernel.kernel_class}};
  if (kernel.usage)
    json.update({{"count", kernel.usage->count}, {"total_ns", kernel.usage->total}});
  return json;
}

Json json_of(const KernelReport& report) { return {{"kernels", json_of(report.kernels)}}; }

Json json_of(const Change& change) {
  return {{"problem", change.problem},
          {"action", change.action},
          {"count", change.count},
          {"examples", json_of(change.examples)}};
}

Json json_of(const RepairReport& report) {
  return {{"input", report.input},
          {"output", report.output},
          {"events", report.events},
          {"dropped_events", report.dropped_events},
          {"changes", json_of(report.changes)}};
}

Json json_of(const BackendFacts& backend) {
  return {{"name", backend.name},
          {"built", backend.built},
          {"available", backend.available},
          {"reason", backend.reason},
          {"devices", backend.devices},
          {"device_name", backend.device_name},
          {"architecture", backend.architecture},
          {"warp_size", backend.warp_size},
          {"runtime_version", backend.runtime_version},
          {"collectives", backend.collectives}};
}

Json json_of(const Candidate& kineto) {
  return {{"route", kineto.route},
          {"path", kineto.path},
          {"sha256", kineto.sha256},
          {"commit", kineto.commit},
          {"host_commit", kineto.host_commit}};
}

Json json_of(const Facts& facts) {
  return {{"python", facts.python},
          {"python_version", facts.python_version},
          {"torch_version", facts.torch_version},
          {"torch_commit", facts.torch_commit},
          {"triton_version", facts.triton_version},
          {"kineto", facts.kineto ? json_of(*facts.kineto) : Json()},
          {"backends", json_of(facts.backends)}};
}

Json json_of(const Notice& notice) {
  return {{"severity", name_of(notice.severity)}, {"message", notice.message}};
}

Json json_of(const DoctorReport& report) {
  return {{"facts", json_of(report.facts)}, {"notices", json_of(report.notices)}};
}

Json json_of(const Excuse& excuse) {
  return {{"reason", excuse.reason},
          {"link", excuse.link},
          {"expires", excuse.expires},
          {"shipped", excuse.shipped}};
}

Json json_of(const PlannedCase& planned) {
  return {{"backend", planned.backend}, {"scenario", planned.scenario}, {"shard", planned.shard}};
}

Json json_of(const Result& result) {
  return {{"backend", result.backend},
          {"scenario", result.scenario},
          {"status", name_of(result.status)},
          {"reason", result.reason},
          {"known", result.known ? json_of(*result.known) : Json()},
          {"detail", result.detail},
          {"log", result.log},
          {"folder", result.folder},
          {"repeat", result.repeat},
          {"duration_ns", result.duration},
          {"findings", json_of(result.findings())},
          {"traces", json_of(result.traces)}};
}

Json json_of(const Shard& shard) { return {{"index", shard.index}, {"count", shard.count}}; }

Json json_of(const Step& step) {
  return {{"name", step.name},
          {"status", name_of(step.status)},
          {"command", step.command},
          {"log", step.log},
          {"duration_ns", step.duration}};
}

Json json_of(const std::optional<Comparison>& comparison) {
  if (!comparison) return {};
  return {{"stock", comparison->stock},
          {"candidate", comparison->candidate},
          {"compared", comparison->compared},
          {"broke", comparison->broke},
          {"fixed", comparison->fixed}};
}

Json json_of(const RunReport& report) {
  return {{"facts", json_of(report.facts)},     {"folder", report.folder},
          {"complete", report.complete},        {"fault", report.fault},
          {"shard", json_of(report.shard)},     {"planned", json_of(report.planned)},
          {"steps", json_of(report.steps)},     {"comparison", json_of(report.comparison)},
          {"notices", json_of(report.notices)}, {"results", json_of(report.results)}};
}

Json json_of(const Source& source) {
  return {{"path", source.path},
          {"facts", json_of(source.facts)},
          {"fault", source.fault},
          {"shard", json_of(source.shard)},
          {"steps", json_of(source.steps)},
          {"comparison", json_of(source.comparison)}};
}

Json json_of(const Gap& gap) {
  return {{"backend", gap.backend}, {"scenario", gap.scenario}, {"reason", gap.reason}};
}

Json json_of(const Summary& summary) {
  return {{"sources", json_of(summary.sources)},
          {"missing", json_of(summary.missing)},
          {"notices", json_of(summary.notices)},
          {"results", json_of(summary.results)}};
}

Json json_of(const PlannedJob& job) {
  Json matrix = Json::array();
  for (const MatrixRow& row : job.matrix) {
    for (Json& object = matrix.emplace_back(Json::object()); const auto& [key, value] : row)
      object[key] = value;
  }
  return {{"name", job.name}, {"selected", job.selected}, {"run", job.run},  {"reason", job.reason},
          {"file", job.file}, {"pattern", job.pattern},   {"matrix", matrix}};
}

Json json_of(const Plan& plan) {
  return {{"event", plan.event},
          {"summary", plan.summary},
          {"full", plan.full},
          {"changed_files", plan.changed_files ? Json(*plan.changed_files) : Json()},
          {"notices", json_of(plan.notices)},
          {"jobs", json_of(plan.jobs)}};
}

Json json_of(const LintProblem& problem) {
  return {{"file", problem.file}, {"line", problem.line}, {"message", problem.message}};
}

Json json_of(const PlanLint& lint) {
  return {{"checked", {{"files", lint.files}, {"patterns", lint.patterns}, {"jobs", lint.jobs}}},
          {"problems", json_of(lint.problems)}};
}

Json json_of(const Topic& topic) {
  Json json{{"name", topic.name}, {"summary", topic.summary}};
  if (!topic.explanation.empty()) json["explanation"] = topic.explanation;
  for (const auto& [key, value] : topic.torch) {
    json["torch"][key] = std::visit([](const auto& content) { return Json(content); }, value);
  }
  if (!topic.environment.empty()) json["environment"] = topic.environment;
  return json;
}

Json json_of(const Catalogue& catalogue) {
  return {{catalogue.subject, json_of(catalogue.topics)}};
}

template <typename Item>
Json json_of(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(json_of(item));
  return array;
}

}  // namespace

std::string to_json_text(const Document& document) {
  Json json{{"schema", json_schema}};
  Json members = std::visit([](const auto& content) { return json_of(content); }, document);
  for (const auto& member : members.items()) json[member.key()] = std::move(member.value());
  // All ASCII, so that no control character from a trace reaches a terminal.
  constexpr bool ensure_ascii = true;
  const std::string text = json.dump(2, ' ', ensure_ascii, Json::error_handler_t::replace);
  // CI systems obey "##[" wherever it is in a log. A "#" can only be inside a string.
  return util::replace_all(text, "##", "#\\u0023") + '\n';
}

}  // namespace tracevet::model
