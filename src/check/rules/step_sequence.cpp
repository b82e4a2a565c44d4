#include <algorithm>

#include "check/recording.hpp"
#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::step_sequence {
namespace {

constexpr std::string_view explanation = R"(
With a schedule, each call of `step()` ends one step and starts the next. The steps of each process
are judged in order of time. Their copies on device rows are not.

A step is missing if the program had turned CPU collection off with `toggle_collection_dynamic` when
it called `step()`, or if a tool cut the step out. That is only a note. tracevet recognises it by a
pause in which no operator ran, or by `External id`s that continue across the pause with none
missing.

A last step with nothing in it is a note too. A loop that ends before its schedule leaves one.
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
constexpr Code unrecorded{"unrecorded",
                          note,
                          "steps passed while nothing was being recorded",
                          "{share:step} followed steps that were not recorded",
                          "the steps that are there can be trusted",
                          with_previous};
constexpr Code stub{"stub", note, "the last step has nothing in it",
                    "the last step is only a stub, with no operator or call in it",
                    "leave it out of figures per step; totals are unaffected"};

struct Step {
  std::int64_t number;
  Event event;
};

/// Whether collection was off when the steps between these two began, as against their being lost.
bool was_paused(const Trace& trace, Event previous, Event next, Nanoseconds usual_gap) {
  const Nanoseconds gap = next.start() - previous.end();
  if (gap <= trace.resolution()) return false;
  const Events thread = trace.host_slices(previous.row_id());
  const Events between = thread.between(&Event::start, previous.end(), next.start() - 1);
  if (between.empty()) return gap > usual_gap + (usual_gap / 2);

  // A step that was recorded took an id. A thread takes its ids in blocks.
  constexpr std::int64_t block = 512;
  std::int64_t id = 0;
  for (const Event slice : thread.between(&Event::start, previous.start(), next.start())) {
    if (is_call(slice.kind())) continue;
    if (slice.start() >= previous.end())
      return id > 0 && (slice.external_id() - 1 == id ||
                        (id % block == 0 && slice.external_id() % block == 1));
    id = std::max(id, slice.external_id());
  }
  return false;
}

/// Whether an operator, or a call that asks for work, starts within the step on any thread.
bool has_content(const Trace& trace, Event step) {
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    if (trace.rows()[row].process != step.row().process) continue;
    const Events slices = trace.host_slices(row).between(&Event::start, step.start(), step.end());
    if (std::ranges::any_of(slices, [&](Event slice) {
          return is_call(slice.kind()) ? asks_for_work(slice.role()) : !step_number(slice);
        }))
      return true;
  }
  return false;
}

/// The least time between two steps that follow each other, or 0.
Nanoseconds usual_gap(const std::vector<Step>& steps) {
  std::optional<Nanoseconds> least;
  for (std::size_t index = 1; index < steps.size(); ++index) {
    if (steps[index].number <= steps[index - 1].number ||
        steps[index].number - 1 != steps[index - 1].number)
      continue;
    const Nanoseconds gap =
        std::max<Nanoseconds>(steps[index].event.start() - steps[index - 1].event.end(), 0);
    least = std::min(least.value_or(gap), gap);
  }
  return least.value_or(0);
}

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
  const Nanoseconds gap = usual_gap(steps);

  for (std::size_t index = 1; index < steps.size(); ++index) {
    const auto& [number, step] = steps[index];
    const auto& [previous_number, previous] = steps[index - 1];
    if (step.row().process != previous.row().process) continue;
    if (number <= previous_number) {
      audit.flag(misnumbered, step, previous);
    } else if (number - 1 != previous_number) {
      audit.flag(was_paused(trace, previous, step, gap) ? unrecorded : misnumbered, step, previous);
    }
    if (step.start() < previous.end() - trace.resolution() - audit.tolerance())
      audit.flag(overlapping, step, previous);
  }
  if (steps.size() < 2) return;
  const Event last = steps.back().event;
  const Event before = steps[steps.size() - 2].event;
  if (!has_content(trace, last) && has_content(trace, before)) audit.flag(stub, last);
}

}  // namespace

Rule rule() {
  return {.id = "step-sequence",
          .summary = "ProfilerStep#N counts up without gaps or overlap.",
          .explanation = explanation,
          .codes = {misnumbered, overlapping, unrecorded, stub},
          .tolerance = 0,
          .needs_every_event = true,
          .aspects = about_times,
          .check = check};
}

}  // namespace tracevet::check::rules::step_sequence
