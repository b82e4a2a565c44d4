#include "reduce/relatives.hpp"

#include <queue>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "util/sort.hpp"

namespace tracevet::reduce {
namespace {

using trace::Events;
using trace::Kind;

/// Where ids are sound, no more events than this share one, but for the work of a graph.
constexpr std::size_t few = 4;

/// Adds the first few that are in the same rank as `relative`.
void add_few(Events all, Event relative, std::vector<Event>& events) {
  std::size_t added = 0;
  for (const Event event : all) {
    if (event.rank_index() != relative.rank_index()) continue;
    events.push_back(event);
    if (++added == few) return;
  }
}

bool is_flow_end(Event event) {
  return event.kind() == Kind::launch_flow || event.kind() == Kind::gradient_flow;
}

}  // namespace

Relatives::Relatives(const trace::Trace& trace) : trace_(trace) {
  for (const Kind kind : {Kind::launch_flow, Kind::gradient_flow}) {
    for (const Event flow : trace.of(kind)) flows_.push_back(flow.id());
  }
  util::sort_by(flows_, [&](EventId id) { return trace[id].correlation(); });

  std::set<std::pair<std::uint32_t, std::string_view>> named;
  for (const Event event : trace.of(Kind::metadata)) {
    const bool is_of_thread = event.name() == "thread_name";
    if (!is_of_thread && event.name() != "process_name" && event.name() != "process_labels")
      continue;
    const std::uint32_t owner = is_of_thread ? event.row_id() : event.row().process;
    if (named.emplace(owner, event.name()).second)
      (is_of_thread ? thread_names_ : process_names_).emplace(owner, event);
  }
}

std::vector<EventId> Relatives::closure(std::span<const Event> events) const {
  std::unordered_set<EventId> seen;
  for (std::vector<Event> pending(events.begin(), events.end()); !pending.empty();) {
    const Event event = pending.back();
    pending.pop_back();
    if (event && seen.insert(event.id()).second) add_needed(event, pending);
  }
  std::vector<EventId> ids(seen.begin(), seen.end());
  std::ranges::sort(ids);
  return ids;
}

void Relatives::add_needed(Event event, std::vector<Event>& events) const {
  const Kind kind = event.kind();
  if (kind == Kind::metadata) return;
  const auto add_names = [&](const auto& names, std::uint32_t owner) {
    for (auto [name, last] = names.equal_range(owner); name != last; ++name)
      events.push_back(name->second);
  };
  add_names(thread_names_, event.row_id());
  add_names(process_names_, event.row().process);

  if (is_flow_end(event)) return add_slices_of_flow(event, events);
  if (kind == Kind::device_annotation) add_few(trace_.named_by(event.external_id()), event, events);
  if (is_work(kind) || kind == Kind::device_wait) events.push_back(event.parent());
  if (is_call(kind)) events.push_back(event.op());
  if (!is_call(kind) && !is_work(kind) && kind != Kind::device_wait) return;

  if (event.has_work()) events.push_back(event.work().front());
  events.push_back(event.flow());
  if (event.correlation() == 0) return;
  if (is_call(kind)) add_few(trace_.waits_with(event.correlation()), event, events);
  add_flow_ends(event, events);
}

/// Those with the event's id, unless they are a graph's many.
void Relatives::add_flow_ends(Event event, std::vector<Event>& events) const {
  std::int64_t id = event.correlation();
  if (!is_flow_end(event) && !trace_.merged_ranks().empty()) {
    const auto& offsets = trace_.merged_ranks()[event.rank_index()].offsets;
    if (id >= offsets.correlation) id += offsets.flow_id - offsets.correlation;
  }
  const Kind kind = is_flow_end(event) ? event.kind() : Kind::launch_flow;
  std::vector<Event> ends;
  for (const Event end : Events(trace_, flows_).between(&Event::correlation, id, id)) {
    if (end.kind() == kind && end.rank_index() == event.rank_index()) ends.push_back(end);
    if (ends.size() > few) return;
  }
  events.insert(events.end(), ends.begin(), ends.end());
}

void Relatives::add_slices_of_flow(Event flow, std::vector<Event>& events) const {
  add_flow_ends(flow, events);
  const Events calls = trace_.calls_with(flow.correlation());
  const bool has_call = flow.kind() == Kind::launch_flow && !calls.empty();
  const auto under = [&](Events row) {
    return row.between(&Event::start, flow.start(), flow.start());
  };
  add_few(has_call ? calls : under(trace_.host_slices(flow.row_id())), flow, events);
  add_few(under(trace_.device_work(flow.row_id())), flow, events);
}

void Relatives::explain(Event event, std::vector<Event>& events) const {
  if (!event) return;
  events.push_back(event);
  if (event.kind() == Kind::op || event.kind() == Kind::annotation) {
    const Events inner =
        trace_.host_slices(event.row_id()).between(&Event::start, event.start(), event.end());
    const auto launch = std::ranges::find_if(inner, &Event::has_work);
    if (launch != inner.end() && contains(event, *launch, 0)) events.push_back(*launch);
    return;
  }
  // Its operator, or the annotation that it is charged to for want of one.
  if (event.external_id() != 0 && event.external_id() != event.correlation())
    add_few(trace_.named_by(event.external_id()), event, events);
  // Two kernels show that a launch ran several.
  if (const Events work = event.work(); work.size() > 1) events.push_back(work[1]);
}

std::vector<Event> nearest(const trace::Trace& trace, util::Nanoseconds time, std::size_t count,
                           const GroupOf& group_of) {
  using Entry = std::pair<util::Nanoseconds, EventId>;
  std::unordered_map<std::uint64_t, std::priority_queue<Entry>> groups;
  for (EventId id = 0; id < trace.size(); ++id) {
    const auto group = group_of(trace[id]);
    if (!group) continue;
    std::priority_queue<Entry>& best = groups[*group];
    const Entry entry{std::abs(trace[id].start() - time), id};
    if (best.size() == count && entry > best.top()) continue;
    if (best.size() == count) best.pop();
    best.push(entry);
  }
  std::vector<Entry> entries;
  for (auto& [group, best] : groups) {
    for (; !best.empty(); best.pop()) entries.push_back(best.top());
  }
  std::ranges::sort(entries, std::greater());
  std::vector<Event> events;
  for (const auto& [distance, id] : entries) events.push_back(trace[id]);
  return events;
}

}  // namespace tracevet::reduce
