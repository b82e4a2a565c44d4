#include "check/recording.hpp"
#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
With a schedule, each call of `step()` ends one step and starts the next. The steps of each process
are judged in order of time. Their copies on device rows are not.

A program that turns CPU collection off across a `step()`, with `toggle_collection_dynamic`, loses that
step in the same way. Ignore this rule for its traces.
)";

std::string with_previous(const Violation& pair) { return relate(pair, "follows"); }

constexpr std::string_view impact =
    "figures per step are wrong; totals for the whole trace are unaffected";
constexpr Code misnumbered{"misnumbered",
                           error,
                           "a step does not have the next number",
                           "{share:step} did not have the next number",
                           impact,
                           with_previous};
constexpr Code overlapping{"overlapping",
                           error,
                           "a step starts before the previous one ends",
                           "{share:step} started before the previous one ended",
                           impact,
                           with_previous};

struct Step {
  std::int64_t number;
  Event event;
};

void check(const Trace& trace, Audit& audit) {
  std::vector<Step> steps;
  for (const Event event : trace.of(Kind::annotation)) {
    const auto number = step_number(event);
    if (number) steps.push_back({*number, event});
  }
  // The others would seem to skip the number of a step that has no time.
  if (std::ranges::any_of(steps, [](const Step& step) { return !step.event.is_timed(); })) return;
  util::sort_by(steps, [](const Step& step) {
    return std::tuple(step.event.row().process, step.event.start(), step.number);
  });
  audit.add_checked(steps.size());

  for (std::size_t index = 1; index < steps.size(); ++index) {
    const auto& [number, step] = steps[index];
    const auto& [previous_number, previous] = steps[index - 1];
    if (step.row().process != previous.row().process) continue;
    if (number <= previous_number || number - 1 != previous_number)
      audit.flag(misnumbered, step, previous);
    if (step.start() < previous.end() - trace.resolution() - audit.tolerance())
      audit.flag(overlapping, step, previous);
  }
}

}  // namespace

Rule step_sequence() {
  return {.id = "step-sequence",
          .summary = "ProfilerStep#N counts up without gaps or overlap.",
          .explanation = explanation,
          .codes = {misnumbered, overlapping},
          .tolerance = 0,
          .needs_every_event = true,
          .check = check};
}

}  // namespace tracevet::check::rules
