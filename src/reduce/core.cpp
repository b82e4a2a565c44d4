#include "reduce/core.hpp"

#include <ranges>
#include <set>

#include "check/expect/selector.hpp"
#include "check/recording.hpp"
#include "reduce/original.hpp"

namespace tracevet::reduce {
namespace {

Event event_at(const trace::Trace& trace, std::uint64_t offset) {
  if (offset == check::Found::no_event) return {};
  if (trace.format() == trace::Format::json) return event_before(trace, offset + 1);
  // A slice can share its packet with the names of its row.
  Event found;
  for (EventId id = 0; id < trace.size(); ++id) {
    if (trace[id].place().offset == offset && (!found || trace[id].kind() < found.kind()))
      found = trace[id];
  }
  return found;
}

Event sample_of(const trace::Trace& trace) {
  for (const Event call : trace.calls()) {
    if (call.has_work()) return call;
  }
  for (EventId id = 0; id < trace.size(); ++id) {
    if (check::is_activity(trace[id].kind())) return trace[id];
  }
  return {};
}

bool is_about_syntax(const trace::Trace& trace, const model::Finding& failure) {
  const trace::DefectLog& defects = trace.contents().outline.defects;
  return std::ranges::any_of(defects.found(), [&](trace::Defect defect) {
    const bool is_its_code = defect == trace::Defect::cut_short
                                 ? failure.code.starts_with("cut-")
                                 : failure.code == info_of(defect).code;
    return is_its_code && !failure.examples.empty() &&
           defects[defect].spots.front().place == failure.examples.front().place;
  });
}

class CoreBuilder {
 public:
  CoreBuilder(const trace::Trace& trace, const Relatives& relatives)
      : trace_(trace), relatives_(relatives) {}

  void add_broken_text(std::uint64_t spot) {
    core.spot = spot;
    if (trace_.format() != trace::Format::json) return;
    core.anchor = event_before(trace_, spot);
    // The text runs up to the next event, and may be wrong only for what follows it.
    if (core.anchor && core.anchor.id() + 1 < trace_.size())
      core.events.push_back(trace_[core.anchor.id() + 1]);
  }

  void add_culprits(std::uint64_t offset, const check::Culprits::mapped_type& violations) {
    core.anchor = event_at(trace_, offset);
    const auto own = std::ranges::find(violations, offset, [](auto pair) { return pair.first; });
    core.is_anchor_at_fault = own != violations.end();
    if (core.is_anchor_at_fault) relatives_.explain(event_at(trace_, own->second), core.events);
  }

  /// Any trace that is cut down has too few of something. So this keeps what was there instead.
  void add_selection(const check::Expectation& expectation, const model::Finding& failure) {
    const std::span clauses(expectation.clauses);
    if (clauses.front().subject == check::Subject::trace) return;
    constexpr std::int64_t most_counted = 16;
    const std::int64_t most = failure.code == "too-many"         ? failure.number("wanted") + 1
                              : failure.code == "wrong-duration" ? 0
                                                                 : most_counted;
    const bool is_under_anchor = core.is_anchor_at_fault && clauses.size() > 1;
    for (const check::Clause& clause : is_under_anchor ? clauses.subspan(1) : clauses.first(1))
      add_selected(clause, is_under_anchor ? core.anchor : Event(), most);
    if (failure.code == "too-few" && failure.number("found") > most) {
      core.notes.push_back(fmt::format(
          "it has only the first of the {} that the expectation found, so it cannot prove the loss",
          util::count_of(failure.number("found"), "event")));
    }
    constexpr std::size_t most_near_misses = 3;
    for (const model::Example& example : failure.examples | std::views::take(most_near_misses)) {
      if (example.place && !core.is_anchor_at_fault)
        core.events.push_back(event_at(trace_, example.place->offset));
    }
  }

  /// Ranks differ by what comes just before and after the anchor in each.
  void add_peers() {
    constexpr std::size_t most_peers = 4;
    add(nearest(trace_, core.anchor.start(), most_peers, [&](Event event) {
      return event.label_id() == core.anchor.label_id()
                 ? std::optional<std::uint64_t>(event.rank_index())
                 : std::nullopt;
    }));
  }

  void add_anchor_and_window() {
    if (!core.anchor) core.anchor = sample_of(trace_);
    relatives_.explain(core.anchor, core.events);
    const std::uint32_t rank = core.anchor ? core.anchor.rank_index() : 0;
    for (const trace::Kind kind : {trace::Kind::session, trace::Kind::window_end}) {
      Event longest;
      for (const Event mark : trace_.of(kind)) {
        if (mark.rank_index() == rank && (!longest || mark.end() > longest.end())) longest = mark;
      }
      core.events.push_back(longest);
    }
  }

  Core core;

 private:
  void add(const std::vector<Event>& events) {
    core.events.insert(core.events.end(), events.begin(), events.end());
  }

  void add_selected(const check::Clause& clause, Event scope, std::int64_t most) {
    check::Selector selector(trace_);
    std::int64_t others = scope ? 2 : 0;
    for (const Event event : selector.candidates(clause.subject, scope)) {
      if (most <= 0 && others <= 0) break;
      if ((selector.failed_filter(clause, event) == nullptr ? most : others)-- > 0)
        core.events.push_back(event);
    }
  }

  const trace::Trace& trace_;
  const Relatives& relatives_;
};

}  // namespace

Core Core::of(const trace::Trace& trace, const Relatives& relatives, const Findings& findings,
              const model::Finding& failure, const check::Expectation* expectation) {
  CoreBuilder builder(trace, relatives);
  const bool has_place = !failure.examples.empty() && failure.examples.front().place.has_value();
  const std::uint64_t offset = has_place ? failure.examples.front().place->offset : 0;
  if (is_about_syntax(trace, failure)) {
    builder.add_broken_text(offset);
  } else if (trace.contents().outline.is_blank) {
    builder.add_broken_text(0);
  } else if (has_place) {
    const auto culprits = findings.culprits.find(failure.id());
    const check::Culprits::mapped_type none;
    builder.add_culprits(offset, culprits == findings.culprits.end() ? none : culprits->second);
  }
  if (expectation != nullptr) builder.add_selection(*expectation, failure);
  const auto rule = std::ranges::find(check::all_rules(), failure.rule, &check::Rule::id);
  if (builder.core.anchor && rule != check::all_rules().end() && rule->check_job != nullptr)
    builder.add_peers();
  builder.add_anchor_and_window();
  return std::move(builder.core);
}

std::vector<Event> healthy_neighbours(const trace::Trace& trace, const Core& core,
                                      const Oracle& oracle) {
  if (!core.is_anchor_at_fault) return {};
  const Event anchor = core.anchor;
  std::set<EventId> kept;
  for (const Event event : core.events) kept.insert(event.id());
  // If every graph launch is at fault, the nearest kernel launch is the contrast.
  const auto likeness = [&](Event event) -> std::optional<std::uint64_t> {
    if (event.kind() != anchor.kind() || event.phase() != anchor.phase() ||
        kept.contains(event.id()))
      return std::nullopt;
    if (asks_for_work(anchor.role()) && (!event.has_work() || (anchor.flow() && !event.flow())))
      return std::nullopt;
    const bool is_of_its_launch = is_work(event.kind()) && event.parent() == anchor.parent();
    if (!oracle.is_healthy(event.place().offset)) return std::nullopt;
    if (event.label_id() == anchor.label_id() || is_of_its_launch) return 0;
    return is_launch(event.role()) == is_launch(anchor.role()) ? 1 : 2;
  };
  constexpr std::size_t tries = 3;
  std::vector<Event> events = nearest(trace, anchor.start(), tries, likeness);
  std::ranges::reverse(events);
  std::ranges::stable_sort(events, {}, likeness);
  return events;
}

}  // namespace tracevet::reduce
