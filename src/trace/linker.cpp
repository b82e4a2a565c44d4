#include "trace/linker.hpp"

#include <initializer_list>
#include <tuple>

#include "trace/by_row.hpp"
#include "trace/event.hpp"
#include "trace/flow_linker.hpp"
#include "util/parallel.hpp"
#include "util/sort.hpp"

namespace tracevet::trace {
namespace {

constexpr auto operator_kinds = {Kind::annotation, Kind::op};
constexpr auto call_kinds = {Kind::runtime_call, Kind::driver_call};
constexpr auto work_kinds = {Kind::kernel, Kind::copy, Kind::memset, Kind::graph_node};
constexpr auto wait_kinds = {Kind::device_wait};

void add_kinds(const Trace& trace, LinkColumn& column, std::initializer_list<Kind> kinds) {
  for (const Kind kind : kinds) column.add_kind(kind, trace.of(kind).size());
}

/// Each kind is nearly sorted in the file, so they are sorted apart and then merged.
/// `tie_break` is read only for events whose `key` is the same.
template <typename Key, typename TieBreak>
void merge_in(const Trace& trace, std::vector<EventId>& sorted, std::size_t sorted_size,
              const Key& key, const TieBreak& tie_break) {
  const auto less = [&](EventId a, EventId b) {
    const std::int64_t one = key(trace[a]);
    const std::int64_t other = key(trace[b]);
    return one != other ? one < other : tie_break(trace[a]) < tie_break(trace[b]);
  };
  const auto middle = sorted.begin() + static_cast<std::ptrdiff_t>(sorted_size);
  util::sort_adaptively(middle, sorted.end(), less);
  std::inplace_merge(sorted.begin(), middle, sorted.end(), less);
}

template <typename Key, typename TieBreak>
std::vector<EventId> sorted_events(const Trace& trace, std::initializer_list<Kind> kinds,
                                   const Key& key, const TieBreak& tie_break) {
  std::size_t size = 0;
  for (const Kind kind : kinds) size += trace.of(kind).size();
  std::vector<EventId> ids;
  ids.reserve(size);
  for (const Kind kind : kinds) {
    const std::size_t before = ids.size();
    std::ranges::copy(trace.of(kind).ids(), std::back_inserter(ids));
    merge_in(trace, ids, before, key, tie_break);
  }
  return ids;
}

std::vector<EventId> by_correlation(const Trace& trace, std::initializer_list<Kind> kinds) {
  return sorted_events(
      trace, kinds, [](Event event) { return event.correlation(); },
      [](Event event) { return std::pair(event.rank_index(), event.start()); });
}

/// Of slices that coincide, the earlier kind is the outer, and then the earlier id.
std::vector<std::vector<EventId>> by_row(const Trace& trace, std::initializer_list<Kind> kinds) {
  std::vector<std::vector<EventId>> rows = reserved_by_row<EventId>(trace, kinds);
  std::vector<std::size_t> sizes(rows.size());
  for (const Kind kind : kinds) {
    for (std::size_t row = 0; row < rows.size(); ++row) sizes[row] = rows[row].size();
    for (const Event event : trace.of(kind)) {
      if (event.is_timed()) rows[event.row_id()].push_back(event.id());
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      merge_in(
          trace, rows[row], sizes[row], [](Event event) { return event.start(); },
          [](Event event) {
            return std::tuple(-event.duration(), is_call(event.kind()), event.external_id(),
                              event.correlation());
          });
    }
  }
  return rows;
}

void link_to_outer(Event slice, Event outer, Links& links) {
  links.parent.set(slice.ordinal(), outer.id());
  if (slice.kind() != Kind::annotation) return;
  links.outer_op.set(slice.ordinal(),
                     outer.kind() == Kind::op ? outer.id() : links.outer_op[outer.ordinal()]);
}

void link_nesting(const Trace& trace, Links& links) {
  add_kinds(trace, links.outer_op, {Kind::annotation});
  for (const auto kinds : {operator_kinds, call_kinds}) add_kinds(trace, links.parent, kinds);
  for (const std::vector<EventId>& row : links.host_slices) {
    std::vector<Span> open;
    for (const Event event : Events(trace, row)) {
      const Span slice(event);
      // A slice that crosses another does not hide what lies around both.
      while (!open.empty() && !open.back().contains(slice, 0) &&
             (open.back().end <= slice.start || !open.back().contains(slice, trace.resolution()))) {
        open.pop_back();
      }
      if (!open.empty()) link_to_outer(event, open.back().event, links);
      if (!is_call(event.kind())) open.push_back(slice);
    }
  }
}

/// Old traces file some threads' calls under another id than their operators.
void link_by_external_id(const Trace& trace, Links& links) {
  const Events named(trace, links.by_external_id);
  for (const Event call : Events(trace, links.calls)) {
    const std::int64_t id = call.external_id();
    if (links.parent[call.ordinal()] != no_event || id == 0 || id == call.correlation()) continue;
    const Events ops = named.between(&Event::external_id, id, id);
    const Events own = ops.between(&Event::rank_index, call.rank_index(), call.rank_index());
    if (own.size() == 1) links.parent.set(call.ordinal(), own.front().id());
  }
}

/// Gives each event the call of its correlation. Where ids are reused, that is the last one to
/// start before it; and a runtime call is preferred to the driver calls that it makes.
void link_to_calls(const Trace& trace, const std::vector<EventId>& events, Links& links) {
  const Events calls(trace, links.calls);
  std::size_t next = 0;
  Event cause;
  for (const Event event : Events(trace, events)) {
    const auto link = event.link();
    if (cause && cause.link() != link) cause = {};
    for (; next < calls.size() && calls[next].link() <= link; ++next) {
      const Event call = calls[next];
      if (call.link() != link || event.correlation() == 0) continue;
      if (cause && call.start() > event.start()) break;
      const bool is_helper = cause && !is_launch(call.role()) && is_launch(cause.role());
      if (!cause || (call.kind() <= cause.kind() && !is_helper)) cause = call;
    }
    if (cause) links.parent.set(event.ordinal(), cause.id());
  }
}

void index_work(const Trace& trace, Links& links) {
  add_kinds(trace, links.first_work, call_kinds);
  for (auto index = static_cast<std::uint32_t>(links.work.size()); index-- > 0;) {
    const EventId call = links.parent[trace[links.work[index]].ordinal()];
    if (call != no_event) links.first_work.set(trace[call].ordinal(), index);
  }
}

void link_work(const Trace& trace, Links& links) {
  links.calls = by_correlation(trace, call_kinds);
  links.work = by_correlation(trace, work_kinds);
  links.waits = by_correlation(trace, wait_kinds);
  for (const auto kinds : {work_kinds, wait_kinds}) add_kinds(trace, links.parent, kinds);
  for (const auto kinds : {call_kinds, work_kinds, wait_kinds}) add_kinds(trace, links.flow, kinds);
  link_to_calls(trace, links.work, links);
  link_to_calls(trace, links.waits, links);
  index_work(trace, links);
  link_flows(trace, links);
}

}  // namespace

Links link_events(const Trace& trace, unsigned threads) {
  Links links;
  // No two of these write the same list, or the parent of the same event.
  const auto tasks = std::to_array<std::function<void()>>({
      [&] {
        links.host_slices =
            by_row(trace, {Kind::annotation, Kind::op, Kind::runtime_call, Kind::driver_call});
        link_nesting(trace, links);
      },
      [&] { link_work(trace, links); },
      [&] {
        links.by_external_id = sorted_events(
            trace, operator_kinds, [](Event event) { return event.external_id(); },
            [](Event event) { return event.rank_index(); });
      },
      [&] { links.device_work = by_row(trace, work_kinds); },
  });
  util::parallel_for(tasks.size(), threads, [&](std::size_t index) { tasks.at(index)(); });
  link_by_external_id(trace, links);
  link_node_flows(trace, links);
  if (trace.profile().quirks.flows_start_at_operators) {
    add_kinds(trace, links.flow, operator_kinds);
    add_kinds(trace, links.first_work, operator_kinds);
    link_operator_flows(trace, links);
    util::sort_by(links.work, [&](EventId id) {
      return std::pair(trace[id].link(), links.parent[trace[id].ordinal()]);
    });
    index_work(trace, links);
  }
  return links;
}

}  // namespace tracevet::trace
