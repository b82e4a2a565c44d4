#include "check/audit.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "check/timeline.hpp"
#include "trace/text_id.hpp"
#include "util/text.hpp"

namespace tracevet::check {

std::string describe(Event event) {
  constexpr std::size_t name_width = 72;
  const std::string name = util::trim(event.name()).empty()
                               ? "an event with no name"
                               : util::shorten(event.name(), name_width);
  const std::int64_t id = event.correlation();
  return id == 0 || trace::is_text_id(id) ? name : fmt::format("{}, correlation {}", name, id);
}

std::string relate(const Violation& pair, std::string_view relation) {
  return fmt::format("{} {} {}", describe(pair.event), relation, describe(pair.other));
}

void Audit::report(const Code& code, const Violations& violations, Parameters parameters,
                   const Describe& example) {
  // By content before place, so that the order of the file does not choose the examples.
  const auto order = [](const Violation& violation) {
    const Event event = violation.event;
    return std::tuple(event.start(), event.correlation(), event.name(), event.duration(),
                      event.id());
  };
  Violations earliest(std::min(violations.size(), most_examples_));
  std::ranges::partial_sort_copy(violations, earliest, {}, order, order);

  std::vector<model::Example> examples;
  examples.reserve(earliest.size());
  for (const Violation& violation : earliest) {
    examples.push_back({.text = example                   ? example(violation)
                                : code.example != nullptr ? code.example(violation)
                                                          : describe(violation.event),
                        .place = violation.event.place()});
  }
  report(code, violations.size(), std::move(parameters), examples);
  if (!earliest.empty()) findings_.back().timeline = timeline_of(earliest.front());
}

void Audit::report(const Code& code, std::uint64_t count, Parameters parameters,
                   std::span<const model::Example> examples) {
  if (count == 0) return;
  if (code.message.find("{share") != std::string_view::npos) parameters.merge(out_of(checked_));
  examples = examples.first(std::min(examples.size(), most_examples_));
  model::Finding& finding = findings_.emplace_back();
  finding.code = code.id;
  finding.severity = code.severity;
  finding.count = count;
  finding.message = format_message(code.message, count, parameters);
  finding.parameters = std::move(parameters);
  finding.impact = code.impact;
  finding.examples.assign(examples.begin(), examples.end());
  // Any value that an example quotes may be megabytes long.
  constexpr std::size_t example_width = 1000;
  for (model::Example& example : finding.examples)
    example.text = util::shorten(example.text, example_width);
}

std::vector<model::Finding> Audit::take_findings() {
  for (const auto& [code, violations] : std::exchange(flagged_, {})) report(*code, violations);
  return std::exchange(findings_, {});
}

}  // namespace tracevet::check
