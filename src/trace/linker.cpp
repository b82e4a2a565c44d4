#include "trace/linker.hpp"

#include <initializer_list>
#include <tuple>

#include "trace/event.hpp"
#include "trace/flow_linker.hpp"
#include "util/parallel.hpp"
#include "util/sort.hpp"

namespace tracevet::trace {
namespace {

/// Each kind is nearly sorted in the file, so they are sorted apart and then merged.
template <typename Key>
void merge_in(std::vector<EventId>& sorted, std::size_t sorted_size, Key key) {
  const auto less = [&](EventId a, EventId b) { return key(a) < key(b); };
  const auto middle = sorted.begin() + static_cast<std::ptrdiff_t>(sorted_size);
  util::sort_adaptively(middle, sorted.end(), less);
  std::inplace_merge(sorted.begin(), middle, sorted.end(), less);
}

template <typename Key>
std::vector<EventId> sorted_events(const Trace& trace, std::initializer_list<Kind> kinds, Key key) {
  std::vector<EventId> ids;
  for (const Kind kind : kinds) {
    const std::size_t before = ids.size();
    ids.reserve(before + trace.of(kind).size());
    for (const Event event : trace.of(kind)) ids.push_back(event.id());
    merge_in(ids, before, [&](EventId id) { return key(trace[id]); });
  }
  return ids;
}

std::vector<EventId> by_correlation(const Trace& trace, std::initializer_list<Kind> kinds) {
  return sorted_events(trace, kinds,
                       [](Event event) { return std::pair(event.link(), event.start()); });
}

/// Of slices that coincide, the earlier kind is the outer, and then the earlier id.
std::vector<std::vector<EventId>> by_row(const Trace& trace, std::initializer_list<Kind> kinds) {
  std::vector<std::vector<EventId>> rows(trace.rows().size());
  std::vector<std::size_t> merged(rows.size());
  for (const Kind kind : kinds) {
    for (const Event event : trace.of(kind)) {
      if (event.is_timed()) rows[event.row_id()].push_back(event.id());
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      merge_in(rows[row], merged[row], [&](EventId id) {
        const Event event = trace[id];
        return std::tuple(event.start(), -event.duration(), is_call(event.kind()),
                          event.external_id(), event.correlation());
      });
      merged[row] = rows[row].size();
    }
  }
  return rows;
}

void link_nesting(const Trace& trace, Links& links) {
  for (const std::vector<EventId>& row : links.host_slices) {
    std::vector<Event> open;
    for (const Event slice : Events(trace, row)) {
      // A slice that crosses another does not hide what lies around both.
      while (!open.empty() && !contains(open.back(), slice, 0) &&
             (open.back().end() <= slice.start() ||
              !contains(open.back(), slice, trace.resolution()))) {
        open.pop_back();
      }
      if (!open.empty()) links.parent[slice.id()] = open.back().id();
      if (!is_call(slice.kind())) open.push_back(slice);
    }
  }
}

/// Old traces file some threads' calls under another id than their operators.
void link_by_external_id(const Trace& trace, Links& links) {
  const Events named(trace, links.by_external_id);
  for (const Event call : Events(trace, links.calls)) {
    const std::int64_t id = call.external_id();
    if (links.parent[call.id()] != no_event || id == 0 || id == call.correlation()) continue;
    const Events ops = named.between(&Event::external_id, id, id);
    const Events own = ops.between(&Event::rank_index, call.rank_index(), call.rank_index());
    if (own.size() == 1) links.parent[call.id()] = own.front().id();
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
    if (cause) links.parent[event.id()] = cause.id();
  }
}

void index_work(const Trace& trace, Links& links) {
  links.first_work.assign(trace.size(), no_event);
  for (auto index = static_cast<std::uint32_t>(links.work.size()); index-- > 0;) {
    const EventId call = links.parent[links.work[index]];
    if (call != no_event) links.first_work[call] = index;
  }
}

void link_work(const Trace& trace, Links& links) {
  links.calls = by_correlation(trace, {Kind::runtime_call, Kind::driver_call});
  links.work = by_correlation(trace, {Kind::kernel, Kind::copy, Kind::memset, Kind::graph_node});
  links.waits = by_correlation(trace, {Kind::device_wait});
  link_to_calls(trace, links.work, links);
  link_to_calls(trace, links.waits, links);
  index_work(trace, links);
  link_flows(trace, links);
}

}  // namespace

Links link_events(const Trace& trace, unsigned threads) {
  Links links;
  links.parent.assign(trace.size(), no_event);
  // No two of these write the same list, or the parent of the same event.
  const auto tasks = std::to_array<std::function<void()>>({
      [&] {
        links.host_slices =
            by_row(trace, {Kind::annotation, Kind::op, Kind::runtime_call, Kind::driver_call});
        link_nesting(trace, links);
      },
      [&] { link_work(trace, links); },
      [&] {
        links.by_external_id = sorted_events(trace, {Kind::annotation, Kind::op}, [](Event event) {
          return std::pair(event.external_id(), event.rank_index());
        });
      },
      [&] {
        links.device_work =
            by_row(trace, {Kind::kernel, Kind::copy, Kind::memset, Kind::graph_node});
      },
  });
  util::parallel_for(tasks.size(), threads, [&](std::size_t index) { tasks.at(index)(); });
  link_by_external_id(trace, links);
  link_node_flows(trace, links);
  if (trace.profile().quirks.flows_start_at_operators) {
    link_operator_flows(trace, links);
    util::sort_by(links.work,
                  [&](EventId id) { return std::pair(trace[id].link(), links.parent[id]); });
    index_work(trace, links);
  }
  return links;
}

}  // namespace tracevet::trace
