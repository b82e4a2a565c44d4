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
  return id == 0 || trace::is_text_id(id)
             ? name
             : fmt::format("{}, correlation {}", name, event.written_correlation());
}

std::string whereabouts(Event event) {
  constexpr std::size_t id_width = 40;
  std::vector<std::string> parts;
  if (event.is_valid(trace::Field::start)) {
    const Nanoseconds time = std::abs(event.start());
    const Nanoseconds fraction = time % util::microsecond;
    parts.push_back(fmt::format("ts {}{}{}", event.start() < 0 ? "-" : "", time / util::microsecond,
                                fraction == 0 ? "" : fmt::format(".{:03}", fraction)));
  }
  const trace::Row& row = event.row();
  if (!row.written_pid.empty()) parts.push_back("pid " + util::shorten(row.written_pid, id_width));
  if (!row.tid.empty()) parts.push_back("tid " + util::shorten(row.tid, id_width));
  return parts.empty() ? "" : fmt::format(" ({})", util::join(parts, ", "));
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
  if (violations.empty()) return;

  auto& [finding, offsets] = found_.back();
  for (std::size_t index = 0; index < earliest.size(); ++index)
    finding.examples[index].text += whereabouts(earliest[index].event);
  if (!earliest.empty()) finding.timeline = timeline_of(earliest.front());
  for (const auto& [event, other] : violations) {
    const bool is_party = other && other.kind() != Kind::session;
    offsets.emplace_back(event.place().offset, is_party ? other.place().offset : Found::no_event);
  }
}

void Audit::report(const Code& code, std::uint64_t count, Parameters parameters,
                   std::span<const model::Example> examples) {
  if (count == 0) return;
  if (code.message.find("{share") != std::string_view::npos) parameters.merge(out_of(checked_));
  examples = examples.first(std::min(examples.size(), most_examples_));
  model::Finding& finding = found_.emplace_back().finding;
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

std::vector<Found> Audit::take_found() {
  for (const auto& [code, violations] : std::exchange(flagged_, {})) report(*code, violations);
  return std::exchange(found_, {});
}

std::vector<model::Finding> Audit::take_findings() {
  std::vector<model::Finding> findings;
  for (Found& found : take_found()) findings.push_back(std::move(found.finding));
  return findings;
}

}  // namespace tracevet::check
