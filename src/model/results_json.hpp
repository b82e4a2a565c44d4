#pragma once

// The keys of the documents that are read back: those that hold results.

#include "model/json.hpp"
#include "model/results_file.hpp"

namespace tracevet::model {

/// The inverse of `to_json_text`, for documents that hold results. Throws Error with the reason.
Results parse_results(std::string_view text);

void after_reading(JsonReader& json, Timeline& timeline);
void after_reading(JsonReader& json, TraceReport& trace);
void after_reading(JsonReader& json, Result& result);
void after_reading(JsonReader& json, Shard& shard);

/// Keys that repeat or rearrange others.
void add_derived(JsonWriter& json, const TraceReport& trace);
void add_derived(JsonWriter& json, const Result& result);
void add_derived(JsonWriter& json, const RunReport& run);
void add_derived(JsonReader&, const auto&) {}

void fields(auto& json, Is<Place> auto& it) { json("line", it.line)("offset", it.offset); }

void fields(auto& json, Is<Example> auto& it) { json("text", it.text).flatten("line", it.place); }

void fields(auto& json, Is<Slice> auto& it) {
  json("kind", it.kind)("name", it.name)("row", it.row);
  json.time("start_ns", it.start).time("duration_ns", it.duration);
  json("at_fault", it.at_fault)("missing", it.missing);
}

void fields(auto& json, Is<Arrow> auto& it) {
  json("from", it.from)("to", it.to)("missing", it.missing);
}

void fields(auto& json, Is<Timeline> auto& it) { json("slices", it.slices)("arrows", it.arrows); }

void failure_fields(auto& json, auto& it) {
  json.required("rule", it.rule)("code", it.code)("expectation", it.expectation);
  json("count", it.count)("parameters", it.parameters)("message", it.message);
}

void fields(auto& json, Is<Failure> auto& it) { failure_fields(json, it); }

void fields(auto& json, Is<Finding> auto& it) {
  failure_fields(json, it);
  json("severity", it.severity, severity_names)("impact", it.impact)("path", it.path);
  json("examples", it.examples).if_any("timeline", it.timeline);
}

void fields(auto& json, Is<Coverage> auto& it) { json("checked", it.checked); }

void fields(auto& json, Is<ExpectationOutcome> auto& it) { json("spec", it.spec)("met", it.met); }

void fields(auto& json, Is<TraceReport> auto& it) {
  json.required("path", it.path)("backend", it.backend);
  json("events", it.events)("device_events", it.device_events);
  add_derived(json, it);
  json("expectations", it.expectations)("findings", it.findings)("repeat", it.repeat);
}

void fields(auto& json, Is<Refusal> auto& it) { json("path", it.path)("reason", it.reason); }

void fields(auto& json, Is<CheckReport> auto& it) {
  json("traces", it.traces)("refusals", it.refusals)("strict", it.strict);
}

void fields(auto& json, Is<BackendFacts> auto& it) {
  json("name", it.name)("built", it.built)("available", it.available)("simulated", it.simulated);
  json("reason", it.reason)("devices", it.devices)("device_name", it.device_name);
  json("architecture", it.architecture)("warp_size", it.warp_size);
  json("runtime_version", it.runtime_version)("collectives", it.collectives);
}

void fields(auto& json, Is<Candidate> auto& it) {
  json("route", it.route)("path", it.path)("sha256", it.sha256);
  json("commit", it.commit)("host_commit", it.host_commit);
  json("base", it.base)("applied_to", it.applied_to);
}

void fields(auto& json, Is<Facts> auto& it) {
  json("python", it.python)("python_version", it.python_version);
  json("torch_version", it.torch_version)("torch_commit", it.torch_commit);
  json("triton_version", it.triton_version)("kineto", it.kineto)("backends", it.backends);
}

void fields(auto& json, Is<Notice> auto& it) {
  json("severity", it.severity, severity_names)("message", it.message)("untested", it.untested);
}

void fields(auto& json, Is<Excuse> auto& it) {
  json("reason", it.reason)("link", it.link)("expires", it.expires);
  json("shipped", it.shipped)("flaky", it.flaky);
}

/// The rest of an outcome stands among its result's keys.
void fields(auto& json, Is<Outcome> auto& it) {
  json("status", it.status, status_names)("reason", it.reason)("failures", it.failures);
}

void fields(auto& json, Is<Result> auto& it) {
  auto& [status, reason, known, unexcused, before] = it.verdict;
  json.required("backend", it.backend).required("scenario", it.scenario)("simulated", it.simulated);
  json("status", status, status_names)("reason", reason)("known", known)("unexcused", unexcused);
  json("before", before)("outcome", it.outcome)("stack", it.outcome.stack)("detail",
                                                                           it.outcome.detail);
  json("log", it.outcome.log)("folder", it.outcome.folder)("repeat", it.repeat);
  json.time("duration_ns", it.outcome.duration);
  add_derived(json, it);
  json("traces", it.outcome.traces);
}

void fields(auto& json, Is<Shard> auto& it) { json("index", it.index)("count", it.count); }

void fields(auto& json, Is<PlannedCase> auto& it) {
  json.required("backend", it.backend).required("scenario", it.scenario)("shard", it.shard);
}

void fields(auto& json, Is<Step> auto& it) {
  json("name", it.name)("status", it.status, step_status_names)("command", it.command);
  json("log", it.log).time("duration_ns", it.duration);
}

void fields(auto& json, Is<RunReport> auto& it) {
  json("facts", it.facts)("folder", it.folder)("complete", it.complete)("fault", it.fault);
  json("shard", it.shard)("planned", it.planned);
  add_derived(json, it);
  json("notices", it.notices)("results", it.results);
}

void fields(auto& json, Is<ComparisonTotals> auto& it) {
  json("stock", it.stock)("candidate", it.candidate);
  json("compared", it.compared)("broke", it.broke)("fixed", it.fixed)("backends", it.backends);
}

void fields(auto& json, Is<Comparison> auto& it) {
  fields(json, it.changes);
  json("comparison", it.totals);
}

void fields(auto& json, Is<Integration> auto& it) {
  fields(json, it.run);
  json("steps", it.steps)("comparison", it.comparison);
}

void fields(auto& json, Is<Source> auto& it) {
  json("path", it.path)("facts", it.facts)("fault", it.fault)("shard", it.shard);
  json("steps", it.steps)("comparison", it.comparison)("junit", it.is_junit);
}

void fields(auto& json, Is<Gap> auto& it) {
  json("backend", it.backend)("scenario", it.scenario)("reason", it.reason);
  json("untested", it.untested);
}

void fields(auto& json, Is<Summary> auto& it) {
  json("sources", it.sources)("missing", it.missing)("notices", it.notices)("results", it.results);
}

}  // namespace tracevet::model
