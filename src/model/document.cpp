#include "model/document.hpp"

#include "model/results_json.hpp"
#include "util/text.hpp"

namespace tracevet::model {

// The documents that are only ever written. Argument-dependent lookup must find these.
// NOLINTBEGIN(misc-use-anonymous-namespace)

static void fields(JsonWriter& json, const Difference& it) {
  json("scope", it.scope)("aspect", it.aspect, aspect_names)("subject", it.subject);
  json("a", it.a)("b", it.b)("detail", it.detail);
}

static void fields(JsonWriter& json, const DiffSide& it) {
  json("path", it.path)("summary", it.summary);
}

static void fields(JsonWriter& json, const DiffReport& it) {
  json("a", it.a)("b", it.b)("compared", it.compared);
  json("differences", it.differences)("omitted", it.omitted)("notes", it.notes);
}

static void fields(JsonWriter& json, const ListedEvent& it) {
  Json::object_t args;
  args.reserve(it.args.size());
  for (const auto& [key, text, is_string] : it.args) {
    Json value = is_string ? Json(text) : Json::parse(text, nullptr, /*allow_exceptions=*/false);
    // Not by key, since each look-up would go through all the others.
    args.emplace_back(key, value.is_discarded() ? Json(text) : std::move(value));
  }
  json("kind", it.kind)("name", it.name)("category", it.category)("class", it.kernel_class);
  json("op", it.op)("launch", it.launch)("pid", it.pid)("tid", it.tid);
  json("start_ns", it.start)("duration_ns", it.duration);
  fields(json, it.place);
  json("args", args);
}

static void fields(JsonWriter& json, const EventReport& it) {
  json("path", it.path)("events", it.events);
}

static void fields(JsonWriter& json, const KernelUsage& it) {
  json("count", it.count)("total_ns", it.total);
}

static void fields(JsonWriter& json, const Kernel& it) {
  json("name", it.name)("class", it.kernel_class).flatten("count", it.usage);
}

static void fields(JsonWriter& json, const ClassUsage& it) {
  json("class", it.kernel_class)("count", it.usage.count)("total_ns", it.usage.total);
  json("share", it.share);
}

static void fields(JsonWriter& json, const KernelReport& it) {
  json("kernels", it.kernels);
  if (!it.classes.empty()) fields(json("classes", it.classes), it.total);
}

static void fields(JsonWriter& json, const Change& it) {
  json("problem", it.problem)("action", it.action)("count", it.count)("examples", it.examples);
}

static void fields(JsonWriter& json, const RepairReport& it) {
  json("input", it.input)("output", it.output)("events", it.events);
  json("dropped_events", it.dropped_events)("changes", it.changes);
}

static void fields(JsonWriter& json, const PrivateText& it) {
  json("place", it.place)("text", it.text);
}

static void fields(JsonWriter& json, const ReductionReport& it) {
  json("output", it.output)("bytes", it.bytes)("events", it.events)("finding", it.finding);
  json("original_events", it.original_events)("original_count", it.original_count);
  json("original_message", it.original_message)("backend", it.backend)("versions", it.versions);
  json("anonymous", it.anonymous)("private_texts", it.private_texts);
  json("notes", it.notes)("repeat", it.repeat);
}

static void fields(JsonWriter& json, const DoctorReport& it) {
  json("facts", it.facts)("notices", it.notices);
}

static void fields(JsonWriter& json, const PlannedJob& it) {
  Json matrix = Json::array();
  for (const MatrixRow& row : it.matrix) matrix.push_back(Json::object_t(row.begin(), row.end()));
  json("name", it.name)("selected", it.selected)("run", it.run)("reason", it.reason);
  json("file", it.file)("pattern", it.pattern)("matrix", matrix);
}

static void fields(JsonWriter& json, const Plan& it) {
  json("event", it.event)("summary", it.summary)("full", it.full);
  json("changed_files", it.changed_files)("notices", it.notices)("jobs", it.jobs);
}

static void fields(JsonWriter& json, const LintProblem& it) {
  json("file", it.file)("line", it.line)("message", it.message);
}

static void fields(JsonWriter& json, const PlanLint& it) {
  json("checked", Json{{"files", it.files}, {"patterns", it.patterns}, {"jobs", it.jobs}});
  json("problems", it.problems);
}

static void fields(JsonWriter& json, const TopicCode& it) {
  json("name", it.name)("severity", it.severity, severity_names)("summary", it.summary);
}

static void fields(JsonWriter& json, const Topic& it) {
  json("name", it.name)("summary", it.summary);
  if (!it.explanation.empty()) json("explanation", it.explanation);
  if (!it.codes.empty()) json("codes", it.codes);
  if (!it.torch.empty()) json("torch", it.torch);
  if (!it.environment.empty()) json("environment", it.environment);
}

static void fields(JsonWriter& json, const Catalogue& it) { json(it.subject.c_str(), it.topics); }

// NOLINTEND(misc-use-anonymous-namespace)

namespace {

/// Cuts a page's JSON down to its share of the whole listing's.
std::string as_page(std::string json, const EventReport& page) {
  constexpr std::string_view opening = "\n  \"events\": [\n";
  constexpr std::string_view closing = "\n  ]\n}\n";
  if (!page.is_last) json.replace(json.size() - closing.size(), closing.size(), ",\n");
  if (!page.is_first) json.erase(0, json.find(opening) + opening.size());
  return json;
}

}  // namespace

std::string to_json_text(const Document& document) {
  Json json{{"schema", json_schema}};
  JsonWriter writer{json};
  std::visit([&](const auto& content) { fields(writer, content); }, document);
  // All ASCII, so that no control character from a trace reaches a terminal.
  constexpr bool ensure_ascii = true;
  const std::string text = json.dump(2, ' ', ensure_ascii, Json::error_handler_t::replace);
  // CI systems obey "##[" wherever it is in a log. A "#" can only be inside a string.
  const std::string safe = util::replace_all(text, "##", "#\\u0023") + '\n';
  const auto* page = std::get_if<EventReport>(&document);
  return page == nullptr ? safe : as_page(safe, *page);
}

}  // namespace tracevet::model
