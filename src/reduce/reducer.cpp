#include "reduce/reducer.hpp"

#include "check/expect/judge.hpp"
#include "reduce/shrinker.hpp"
#include "trace/args.hpp"
#include "util/text.hpp"

namespace tracevet::reduce {
namespace {

/// Findings come with the most severe first.
const model::Finding& choose_failure(const Request& request, const Findings& findings) {
  const bool is_chosen = !request.failures.empty() || !request.expectations.empty();
  const auto found = std::ranges::find_if(findings.chosen, [&](const model::Finding& finding) {
    return is_chosen ? finding.rule == check::expectation_id ||
                           util::any_matches(request.failures, finding.qualified_code())
                     : request.settings.fails({&finding, 1});
  });
  if (found != findings.chosen.end()) return *found;

  std::vector<std::string> others;
  for (const model::Finding& finding : findings.all) {
    if (std::ranges::count(others, finding.qualified_code()) == 0)
      others.push_back(finding.qualified_code());
  }
  throw util::Error("{} has no {}, so nothing was written{}",
                    request.path == "-" ? "standard input" : util::quote(request.path),
                    is_chosen ? "such failure" : "error",
                    others.empty() ? "" : "; --select can choose from " + util::join(others, ", "));
}

Target target_of(const model::Finding& failure, const Core& core, const PublicNames& known) {
  Target target{.finding = failure, .parameters = failure.parameters};
  if (core.is_anchor_at_fault) target.culprit = core.anchor.place().offset;
  // These say which of several things is missing. The others count or measure.
  std::erase_if(target.parameters, [&](const auto& parameter) {
    const std::string& name = parameter.first;
    if (name == "arg") return known.class_of(failure.text(name)) == KeyClass::unknown;
    return name != "clause" && name != "subject" && name != "property";
  });
  return target;
}

Draft::Form form_of(const trace::Contents& contents, const model::Finding& failure) {
  const bool is_of_encoding = failure.code == "utf-16" || failure.code == "byte-order-mark";
  return {.is_bare_array = contents.outline.is_bare_array,
          .encoding = is_of_encoding ? contents.encoding : trace::Encoding::utf8,
          .has_damaged_compression = failure.qualified_code() == "file-complete/damaged"};
}

/// They are taken from the output, so that they are as anonymous as it is.
std::map<std::string, std::string> versions_in(const std::vector<Member>& header) {
  std::map<std::string, std::string> versions;
  const auto add = [&](const std::string& name, const std::string& json) {
    const std::string text = json.starts_with('"') ? text_of_string(json) : json;
    if (!text.empty()) versions.emplace(name, util::shorten(text, 80));
  };
  for (const auto& [key, value] : header) {
    if (key.ends_with("_version")) add(key, value);
    if (key == "distributedInfo" && value.starts_with('{'))
      versions.merge(versions_in(members_of(value)));
    if (key != "deviceProperties" || !value.starts_with("[{")) continue;
    for (const Member& property : members_of(members_of(value).front().value)) {
      if (property.key == "name") add("device", property.value);
    }
  }
  return versions;
}

/// Empty if it names something that the output does not.
std::string original_message(const model::Finding& original, const model::Finding& reduced) {
  const bool is_shareable = std::ranges::all_of(original.parameters, [&](const auto& parameter) {
    return original.text(parameter.first) == reduced.text(parameter.first);
  });
  return is_shareable ? original.message : "";
}

}  // namespace

Reduction reduce(const backend::Registry& registry, const Request& request) {
  const Original original(request.path);
  const DoubleChecker checker(registry, request.settings, request.expectations);
  auto trace = checker.read(original.open(), {.threads = request.threads});
  if (trace->format() != trace::Format::json) {
    trace.reset();
    trace = checker.read(original.open(), trace::with_every_arg(request.threads));
  }
  const Findings findings = checker.check(*trace, request.threads);
  const model::Finding& failure = choose_failure(request, findings);

  const auto missed =
      std::ranges::find(request.expectations, failure.expectation, &check::Expectation::spec);
  const Relatives relatives(*trace);
  const Core core = Core::of(*trace, relatives, findings, failure,
                             missed == request.expectations.end() ? nullptr : &*missed);
  const PublicNames known;
  const Names names = request.keeps_names ? Names::kept : Names::hidden;
  Oracle oracle(checker, findings, target_of(failure, core, known));
  Shrinker shrinker({original, *trace, relatives, core, known, checker.limits(),
                     form_of(trace->contents(), failure), names},
                    oracle);

  // Each search reads the file again, so there are few, and the last has every event.
  constexpr std::size_t growth = 24;
  for (std::size_t reach = 16; reach <= growth * std::max<std::size_t>(trace->size(), 1);
       reach *= growth) {
    std::optional<Draft> draft = shrinker.search(reach);
    if (!draft) continue;
    model::ReductionReport report{
        .original_events = trace->size(), .anonymous = !request.keeps_names, .notes = core.notes};
    if (shrinker.is_spent())
      report.notes.emplace_back("the search for a smaller one was cut short");
    report.private_texts = anonymise(*draft, names, known, oracle);
    if (!oracle.start_from(*draft) || !oracle.verdict().errors.empty()) continue;

    std::string bytes = draft->render().bytes;
    if (request.compresses && !draft->form.has_damaged_compression) bytes = gzipped(bytes);
    report.finding = *oracle.verdict().finding;
    report.original_count = failure.count;
    report.original_message = original_message(failure, report.finding);
    report.events = oracle.verdict().events;
    report.bytes = bytes.size();
    report.backend = oracle.verdict().backend;
    report.versions = versions_in(draft->header);
    return {std::move(bytes), std::move(report)};
  }
  throw util::Error("no copy of {} has the failure {} and no other, so nothing was written",
                    util::quote(request.path), util::printable(failure.id()));
}

}  // namespace tracevet::reduce
