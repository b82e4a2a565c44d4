#include "check/audit.hpp"

#include <algorithm>
#include <tuple>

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

std::string share(std::size_t count, std::size_t total, std::string_view noun) {
  return fmt::format("{} of {}", util::with_commas(count), util::count_of(total, noun));
}

void Audit::report(const Faults& faults, Verdict verdict, const Describe& describe_fault) {
  // By content before place, so that the order of the file does not choose the examples.
  const auto order = [](const Fault& fault) {
    const Event event = fault.event;
    return std::tuple(event.start(), event.correlation(), event.name(), event.duration(),
                      event.id());
  };
  Faults earliest(std::min(faults.size(), most_examples_));
  std::ranges::partial_sort_copy(faults, earliest, {}, order, order);

  std::vector<model::Example> examples;
  examples.reserve(earliest.size());
  for (const Fault& fault : earliest) {
    examples.push_back({.text = describe_fault ? describe_fault(fault) : describe(fault.event),
                        .place = fault.event.place()});
  }
  report(faults.size(), std::move(verdict), examples);
  if (!earliest.empty()) findings_.back().timeline = timeline_of(earliest.front());
}

void Audit::report(std::uint64_t count, Verdict verdict, std::span<const model::Example> examples) {
  if (count == 0) return;
  examples = examples.first(std::min(examples.size(), most_examples_));
  findings_.push_back({.severity = verdict.severity,
                       .count = count,
                       .message = std::move(verdict.message),
                       .impact = std::string(verdict.impact),
                       .examples = {examples.begin(), examples.end()}});
  // Any value that an example quotes may be megabytes long.
  constexpr std::size_t example_width = 1000;
  for (model::Example& example : findings_.back().examples)
    example.text = util::shorten(example.text, example_width);
}

}  // namespace tracevet::check
