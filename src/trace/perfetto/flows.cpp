#include "trace/perfetto/flows.hpp"

#include <algorithm>
#include <unordered_set>

#include "trace/perfetto/packets.hpp"
#include "util/sort.hpp"

namespace tracevet::trace::perfetto {
namespace {

constexpr std::string_view launch_flow = "ac2g";
constexpr std::string_view gradient_flow = "fwdbwd";

}  // namespace

bool Flows::lacks_last_stages() const {
  if (submissions_.empty()) return false;
  return stages_.empty() || std::ranges::max(submissions_, {}, &Reference::stage).stage >
                                std::ranges::max(stages_, {}, &Reference::stage).stage;
}

void Flows::write(const Slices& slices, Outline& outline) {
  const auto is_left_out = [&](EventId id) { return drafts_[id].phase == 0; };
  for (Step& step : steps_) step.slice = slices.slice_of(step.slice);
  std::erase_if(steps_, [&](const Step& step) { return is_left_out(step.slice); });
  std::erase_if(submissions_, [&](const Reference& call) { return is_left_out(call.event); });
  util::sort_by(stages_, [](const Reference& work) { return work.stage; });

  write_steps();
  write_submissions(outline);
  write_waits();
}

EventId Flows::work_of(std::uint64_t stage) const {
  const auto found = std::ranges::lower_bound(stages_, stage, {}, &Reference::stage);
  return found == stages_.end() || found->stage != stage ? no_event : found->event;
}

/// An id can be used again once a step has terminated its flow.
void Flows::write_steps() {
  util::sort_by(steps_,
                [&](const Step& step) { return std::pair(step.id, drafts_[step.slice].start); });
  for (auto first = steps_.begin(); first != steps_.end();) {
    // A skewed clock can put work before its launch, so a flow does not end with its first step.
    auto end = std::next(first);
    while (end != steps_.end() && end->id == first->id &&
           (end == std::next(first) || !end[-1].terminates || end->terminates))
      ++end;
    write_chain({first, end});
    first = end;
  }
}

/// A flow has no category, so its slices say which of Kineto's it is.
void Flows::write_chain(std::span<const Step> chain) {
  const auto is_target = [](const Step& step) { return step.terminates || step.is_on_stream; };
  const auto source = std::ranges::find_if_not(chain, is_target);
  const Step& first = source == chain.end() ? chain.front() : *source;
  const std::int64_t correlation = drafts_[first.slice].correlation;
  const std::string_view category = correlation != 0            ? launch_flow
                                    : first.has_sequence_number ? gradient_flow
                                                                : "flow";
  for (const Step& step : chain) {
    drafts_.add_flow_end(&step == &first && !is_target(step) ? 's' : 'f', category,
                         correlation != 0 ? correlation : static_cast<std::int64_t>(step.id),
                         step.slice, drafts_[step.slice].start);
  }
}

void Flows::write_submissions(Outline& outline) {
  std::unordered_set<std::int64_t> submitted;
  for (auto first = submissions_.begin(); first != submissions_.end();) {
    const auto end = std::find_if(first, submissions_.end(),
                                  [&](const Reference& one) { return one.event != first->event; });
    write_submission({first, end}, outline);
    submitted.insert(drafts_[first->event].correlation);
    first = end;
  }
  // In Kineto's JSON, work finishes its flow even if no call has started it.
  std::unordered_set<EventId> followers;
  for (const Reference& wait : waits_) followers.insert(wait.event);
  for (const auto& [stage, work] : stages_) {
    const Draft& own = drafts_[work];
    if (own.correlation != 0 && !submitted.contains(own.correlation) && !followers.contains(work))
      drafts_.add_flow_end('f', launch_flow, own.correlation, work, own.start);
  }
}

void Flows::write_submission(std::span<const Reference> stages, Outline& outline) {
  const EventId call = stages.front().event;
  // Other writers than PyTorch join the two by this alone.
  const auto correlate = [&](EventId id, std::int64_t correlation) {
    if (!drafts_[id].fields.has(Field::correlation)) drafts_[id].correlation = correlation;
    drafts_[id].fields.mark(Field::correlation);
    return drafts_[id].correlation;
  };
  const std::int64_t id = correlate(call, static_cast<std::int64_t>(stages.front().stage));
  if (id == 0) return;
  drafts_.add_flow_end('s', launch_flow, id, call, drafts_[call].start);

  std::vector<std::uint64_t> missing;
  for (const Reference& submission : stages) {
    const EventId work = work_of(submission.stage);
    if (work == no_event) {
      missing.push_back(submission.stage);
    } else {
      correlate(work, id);
      drafts_.add_flow_end('f', launch_flow, id, work, drafts_[work].start);
    }
  }
  // A launch that has lost all of its work is for the rules to find.
  if (!missing.empty() && missing.size() < stages.size() && !outline.ends_among_events) {
    outline.defects.add(Defect::undefined_id, place_at(drafts_[call].offset),
                        UndefinedId("render stage", missing.front()).what());
  }
}

void Flows::write_waits() {
  std::int64_t id = std::int64_t{1} << 40;  // Clear of all correlation ids.
  for (const auto& [stage, work] : waits_) {
    const EventId earlier = work_of(stage);
    if (earlier == no_event) continue;
    drafts_.add_flow_end('s', launch_flow, id, earlier, drafts_[earlier].end());
    drafts_.add_flow_end('f', launch_flow, id++, work, drafts_[work].start);
  }
}

}  // namespace tracevet::trace::perfetto
