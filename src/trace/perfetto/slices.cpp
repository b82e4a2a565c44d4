#include "trace/perfetto/slices.hpp"

#include <algorithm>
#include <span>

#include "trace/perfetto/packets.hpp"

namespace tracevet::trace::perfetto {
namespace {

using Marks = std::span<const Slices::Mark>;

/// Removes and returns the marks of one edge at the start.
Marks take_run(Marks& marks, Slices::Edge edge) {
  const Marks run(marks.begin(), std::ranges::find_if(marks, [&](const Slices::Mark& mark) {
                    return mark.edge != edge;
                  }));
  marks = marks.subspan(run.size());
  return run;
}

}  // namespace

bool Slices::come_in_batches() const {
  for (Marks rest = marks_; !rest.empty();) {
    const Marks begins = take_run(rest, Edge::begin);
    const Marks ends = take_run(rest, Edge::end);
    if (ends.size() > begins.size() || (ends.size() < begins.size() && !rest.empty()) ||
        !std::ranges::equal(begins.first(ends.size()), ends, {}, &Mark::track, &Mark::track))
      return false;
  }
  return true;
}

bool Slices::pair_in_batches() {
  bool have_all_ended = true;
  for (Marks rest = marks_; !rest.empty();) {
    const Marks begins = take_run(rest, Edge::begin);
    const Marks ends = take_run(rest, Edge::end);
    for (std::size_t index = 0; index < ends.size(); ++index) join(begins[index], ends[index]);
    for (const Mark& begin : begins.subspan(ends.size())) leave_out(begin);
    have_all_ended = ends.size() == begins.size();
  }
  marks_ = {};
  return have_all_ended;
}

void Slices::pair_by_time(Outline& outline) {
  std::ranges::stable_sort(marks_, {}, &Mark::time);
  std::vector<std::vector<const Mark*>> open(drafts_.tracks.size());
  for (const Mark& mark : marks_) {
    std::vector<const Mark*>& stack = open[mark.track];
    if (mark.edge == Edge::begin) {
      stack.push_back(&mark);
    } else if (stack.empty()) {
      outline.defects.add(Defect::unmatched_end, place_at(mark.offset), "the end of a slice");
    } else {
      join(*stack.back(), mark);
      stack.pop_back();
    }
  }
  for (const std::vector<const Mark*>& stack : open) {
    for (const Mark* begin : stack) {
      // Its end may have been in the part of the file that is lost.
      if (outline.ends_among_events) {
        leave_out(*begin);
      } else {
        stretch(*begin, marks_.back().time);
      }
    }
  }
  marks_ = {};
}

EventId Slices::slice_of(EventId draft) const {
  const auto found = joined_.find(draft);
  return found == joined_.end() ? draft : found->second;
}

void Slices::join(const Mark& begin, const Mark& end) {
  if (begin.draft == no_event) return;
  drafts_[begin.draft].set_duration(end.time - begin.time);
  if (end.draft == no_event) return;
  drafts_.merge_args(begin.draft, end.draft);
  joined_.emplace(end.draft, begin.draft);
}

void Slices::leave_out(const Mark& begin) {
  if (begin.draft != no_event) drafts_[begin.draft].phase = 0;
}

/// As Kineto writes a slice that was still open when the recording ended.
void Slices::stretch(const Mark& begin, Nanoseconds until) {
  const EventId unfinished = drafts_.add({}, {{"finished", {JsonType::boolean, 0}}});
  join(begin, {.time = until, .draft = unfinished});
}

}  // namespace tracevet::trace::perfetto
