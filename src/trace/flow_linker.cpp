#include "trace/flow_linker.hpp"

#include <map>
#include <set>

#include "trace/event.hpp"
#include "util/sort.hpp"

namespace tracevet::trace {
namespace {

using Link = std::pair<std::int64_t, std::uint32_t>;

/// Walks a list that is sorted by correlation, one correlation at a time.
class Groups {
 public:
  Groups(const Trace& trace, const std::vector<EventId>& ids) : events_(trace, ids) {}

  bool is_done() const { return next_ == events_.size(); }
  Link next_link() const { return events_[next_].link(); }

  void take(Link link, std::vector<Event>& group) {
    for (; !is_done(); ++next_) {
      const Link own = next_link();
      if (own > link) break;
      if (own == link) group.push_back(events_[next_]);
    }
  }

 private:
  Events events_;
  std::size_t next_ = 0;
};

class FlowLinker {
 public:
  FlowLinker(const Trace& trace, Links& links) : trace_(trace), links_(links) {}

  void run() {
    std::vector<EventId> starts;
    std::vector<EventId> finishes;
    starts.reserve(trace_.count_events([](const Signature& one) { return one.phase == 's'; }));
    finishes.reserve(trace_.count_events([](const Signature& one) { return one.phase == 'f'; }));
    for (const Event flow : trace_.of(Kind::launch_flow)) {
      (flow.phase() == 's' ? starts : finishes).push_back(flow.id());
    }
    for (auto* ids : {&starts, &finishes}) {
      util::sort_by(*ids, [&](EventId id) { return trace_[id].link(); });
    }

    Groups all_work(trace_, links_.work);
    Groups all_calls(trace_, links_.calls);
    Groups all_waits(trace_, links_.waits);
    Groups all_starts(trace_, starts);
    Groups all_finishes(trace_, finishes);
    while (!all_work.is_done()) {
      const Link link = all_work.next_link();
      for (auto* group : {&work_, &calls_, &waits_, &ends_}) group->clear();
      all_work.take(link, work_);
      all_calls.take(link, calls_);
      all_waits.take(link, waits_);
      all_starts.take(link, ends_);
      is_started_ = !ends_.empty();
      link_starts();
      ends_.clear();
      all_finishes.take(link, ends_);
      link_finishes();
    }
  }

 private:
  void link_starts() {
    slices_ = calls_;
    link_in_place(slices_);
    std::erase_if(slices_,
                  [&](Event call) { return links_.first_work[call.ordinal()] == no_event; });
    link_leftovers(slices_);
    if (calls_.empty()) return;
    for (const Event start : ends_) links_.spare_ends.push_back(start.id());
  }

  void link_finishes() {
    link_in_place(work_);
    link_in_place(waits_);
    // A call that starts no flow gets a finish on its own row, which leads nowhere.
    std::ranges::sort(calls_, {}, &Event::row_id);
    std::erase_if(ends_, [&](Event finish) {
      const bool is_on_host =
          std::ranges::binary_search(calls_, finish.row_id(), {}, &Event::row_id);
      if (is_on_host && is_started_ && work_.empty()) links_.spare_ends.push_back(finish.id());
      return is_on_host;
    });
    link_leftovers(work_);
    if (calls_.empty()) return;
    for (const Event finish : ends_) links_.stray_finishes.push_back(finish.id());
  }

  /// Links the ends that sit on a slice, and removes both from their lists.
  void link_in_place(std::vector<Event>& slices) {
    const auto spot = [](Event event) { return std::pair(event.start(), event.row_id()); };
    util::sort_by(slices, spot);
    util::sort_by(ends_, spot);
    auto end = ends_.begin();
    for (Event& slice : slices) {
      while (end != ends_.end() && spot(*end) < spot(slice)) ++end;
      if (end == ends_.end() || spot(*end) != spot(slice)) continue;
      links_.flow.set(std::exchange(slice, {}).ordinal(), std::exchange(*end++, {}).id());
    }
    std::erase(slices, Event());
    std::erase(ends_, Event());
  }

  void link_leftovers(const std::vector<Event>& slices) {
    const std::size_t count = std::min(slices.size(), ends_.size());
    for (std::size_t index = 0; index < count; ++index) {
      links_.flow.set(slices[index].ordinal(), ends_[index].id());
    }
    ends_.erase(ends_.begin(), ends_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  const Trace& trace_;
  Links& links_;
  // The events of one correlation.
  std::vector<Event> work_;
  std::vector<Event> calls_;
  std::vector<Event> waits_;
  std::vector<Event> ends_;
  std::vector<Event> slices_;
  bool is_started_ = false;
};

/// The slices of the flow's row that start where it is.
Events under(const Trace& trace, const std::vector<std::vector<EventId>>& rows, Event flow) {
  return Events(trace, rows[flow.row_id()]).between(&Event::start, flow.start(), flow.start());
}

}  // namespace

void link_flows(const Trace& trace, Links& links) { FlowLinker(trace, links).run(); }

void link_node_flows(const Trace& trace, Links& links) {
  const auto is_flowless = [&](EventId work) {
    return links.flow[trace[work].ordinal()] == no_event;
  };
  if (std::ranges::none_of(links.work, is_flowless)) return;

  std::set<Link> started;
  for (const Event flow : trace.of(Kind::launch_flow)) {
    const bool is_on_stream =
        !links.device_work[flow.row_id()].empty() && links.host_slices[flow.row_id()].empty();
    if (flow.phase() == 's' && is_on_stream &&
        Events(trace, links.work)
            .between(&Event::correlation, flow.correlation(), flow.correlation())
            .empty())
      started.insert(flow.link());
  }
  links.has_node_flows = !started.empty();
  std::map<std::pair<std::uint32_t, Nanoseconds>, EventId> finishes;
  for (const Event flow : trace.of(Kind::launch_flow)) {
    if (flow.phase() == 'f' && started.contains(flow.link()))
      finishes.try_emplace({flow.row_id(), flow.start()}, flow.id());
  }
  for (const Event work : Events(trace, links.work)) {
    const auto finish = finishes.find({work.row_id(), work.start()});
    if (finish != finishes.end() && is_flowless(work.id()))
      links.flow.set(work.ordinal(), finish->second);
  }
}

void link_operator_flows(const Trace& trace, Links& links) {
  std::map<Link, Event> starts;
  for (const Event flow : trace.of(Kind::launch_flow)) {
    if (flow.phase() == 's') starts.try_emplace(flow.link(), flow);
  }
  std::set<std::pair<std::uint32_t, Nanoseconds>> waits;
  for (const Event wait : trace.of(Kind::device_wait)) waits.emplace(wait.row_id(), wait.start());

  for (const Event finish : trace.of(Kind::launch_flow)) {
    const auto start = starts.find(finish.link());
    if (finish.phase() != 'f' || start == starts.end()) continue;
    const Events work = under(trace, links.device_work, finish);
    const Events ops = under(trace, links.host_slices, start->second);
    if (work.empty()) {
      if (!links.device_work[finish.row_id()].empty() &&
          !waits.contains({finish.row_id(), finish.start()}))
        links.stray_finishes.push_back(finish.id());
    } else if (!ops.empty() && links.parent[work.front().ordinal()] == no_event) {
      links.parent.set(work.front().ordinal(), ops.back().id());
      links.flow.set(work.front().ordinal(), finish.id());
      links.flow.set(ops.back().ordinal(), start->second.id());
    }
  }
}

}  // namespace tracevet::trace
