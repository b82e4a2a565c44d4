#include "trace/flow_linker.hpp"

#include "trace/event.hpp"
#include "util/sort.hpp"

namespace tracevet::trace {
namespace {

/// Walks a list that is sorted by correlation, one correlation at a time.
class Groups {
 public:
  Groups(const Trace& trace, const std::vector<EventId>& ids) : events_(trace, ids) {}

  bool is_done() const { return next_ == events_.size(); }
  std::int64_t next_correlation() const { return events_[next_].correlation(); }

  void take(std::int64_t correlation, std::vector<Event>& group) {
    for (; !is_done() && next_correlation() <= correlation; ++next_) {
      if (next_correlation() == correlation) group.push_back(events_[next_]);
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
    for (const Event flow : trace_.of(Kind::launch_flow)) {
      (flow.phase() == 's' ? starts : finishes).push_back(flow.id());
    }
    for (auto* ids : {&starts, &finishes}) {
      util::sort_by(*ids, [&](EventId id) { return trace_[id].correlation(); });
    }

    Groups all_work(trace_, links_.work);
    Groups all_calls(trace_, links_.calls);
    Groups all_waits(trace_, links_.waits);
    Groups all_starts(trace_, starts);
    Groups all_finishes(trace_, finishes);
    while (!all_work.is_done()) {
      const std::int64_t correlation = all_work.next_correlation();
      for (auto* group : {&work_, &calls_, &waits_, &ends_}) group->clear();
      all_work.take(correlation, work_);
      all_calls.take(correlation, calls_);
      all_waits.take(correlation, waits_);
      all_starts.take(correlation, ends_);
      link_starts();
      ends_.clear();
      all_finishes.take(correlation, ends_);
      link_finishes();
    }
  }

 private:
  void link_starts() {
    slices_ = calls_;
    link_in_place(slices_);
    std::erase_if(slices_, [&](Event call) { return links_.first_work[call.id()] == no_event; });
    link_leftovers(slices_);
  }

  void link_finishes() {
    link_in_place(work_);
    link_in_place(waits_);
    // A call that starts no flow gets a finish on its own row, which leads nowhere.
    std::ranges::sort(calls_, {}, &Event::row_id);
    std::erase_if(ends_, [&](Event finish) {
      return std::ranges::binary_search(calls_, finish.row_id(), {}, &Event::row_id);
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
      links_.flow[std::exchange(slice, {}).id()] = std::exchange(*end++, {}).id();
    }
    std::erase(slices, Event());
    std::erase(ends_, Event());
  }

  void link_leftovers(const std::vector<Event>& slices) {
    const std::size_t count = std::min(slices.size(), ends_.size());
    for (std::size_t index = 0; index < count; ++index) {
      links_.flow[slices[index].id()] = ends_[index].id();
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
};

}  // namespace

void link_flows(const Trace& trace, Links& links) {
  links.flow.assign(trace.size(), no_event);
  FlowLinker(trace, links).run();
}

}  // namespace tracevet::trace
