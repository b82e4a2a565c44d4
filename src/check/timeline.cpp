#include "check/timeline.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace tracevet::check {
namespace {

constexpr std::size_t most_work = 3;
constexpr std::size_t name_width = 120;

bool is_drawn(Event event) {
  const Kind kind = event.kind();
  return is_host_slice(kind) || is_work(kind) || kind == Kind::device_wait ||
         kind == Kind::launch_flow || kind == Kind::gradient_flow;
}

bool is_on_device(Event event) {
  return is_work(event.kind()) || event.kind() == Kind::device_wait;
}

std::string row_of(Event event) {
  const std::string_view noun = is_on_device(event)           ? "stream"
                                : is_host_slice(event.kind()) ? "thread"
                                                              : "row";
  const std::string_view tid = event.row().tid;
  return util::shorten(tid.starts_with(noun) ? std::string(tid) : fmt::format("{} {}", noun, tid),
                       name_width);
}

class Sketch {
 public:
  explicit Sketch(const Violation& violation) : violation_(violation) {}

  void add_with_relatives(Event event) {
    if (!event || !is_drawn(event) || std::ranges::count(events_, event) > 0) return;
    if (is_call(event.kind())) {
      add_call(event);
    } else if (is_on_device(event) && event.parent()) {
      add_call(event.parent());
      add(event);
    } else if (is_work(event.kind())) {
      const std::size_t launch = add_missing("launch");
      timeline_.arrows.push_back({.from = launch, .to = add(event), .missing = true});
    } else {
      add(event);
    }
  }

  std::optional<model::Timeline> finish() && {
    if (timeline_.slices.size() < 2 && violation_.other &&
        violation_.other.kind() == Kind::session) {
      add(violation_.other);
      add(violation_.event);
    }
    if (timeline_.slices.size() < 2) return std::nullopt;
    Nanoseconds origin = util::longest_time;
    for (const model::Slice& slice : timeline_.slices) {
      if (!slice.missing) origin = std::min(origin, slice.start);
    }
    for (model::Slice& slice : timeline_.slices) {
      if (!slice.missing) slice.start = util::add_times(slice.start, -origin);
    }
    return std::move(timeline_);
  }

 private:
  void add_call(Event call) {
    if (const Event outer = call.op() ? call.op() : call.parent()) add(outer);
    const std::size_t from = add(call);
    if (!call.has_work() && is_launch(call.role()))
      timeline_.arrows.push_back({.from = from, .to = add_missing("kernel"), .missing = true});

    // A graph may run thousands of kernels: the first few and those at fault stand for them.
    const Events all = call.work();
    for (std::size_t index = 0; index < all.size(); ++index) {
      const Event work = all[index];
      if (index >= most_work && work != violation_.event && work != violation_.other) continue;
      const std::size_t to = add(work);
      const bool is_joined = call.flow() && work.flow();
      if (is_joined || call.label().starts_flow || work.kind() == Kind::kernel)
        timeline_.arrows.push_back({.from = from, .to = to, .missing = !is_joined});
    }
  }

  std::size_t add(Event event) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(events_, event) - events_.begin());
    if (index < events_.size()) return index;
    events_.push_back(event);
    timeline_.slices.push_back(
        {.kind = std::string(backend::kind_names.at(static_cast<std::size_t>(event.kind()))),
         .name = util::shorten(event.name(), name_width),
         .row = row_of(event),
         .start = event.start(),
         .duration = event.duration(),
         .at_fault = event == violation_.event});
    return index;
  }

  std::size_t add_missing(std::string kind) {
    events_.emplace_back();
    timeline_.slices.push_back({.kind = std::move(kind), .missing = true});
    return events_.size() - 1;
  }

  Violation violation_;
  std::vector<Event> events_;  ///< One for each slice.
  model::Timeline timeline_;
};

}  // namespace

std::optional<model::Timeline> timeline_of(const Violation& violation) {
  Sketch sketch(violation);
  sketch.add_with_relatives(violation.other);
  sketch.add_with_relatives(violation.event);
  return std::move(sketch).finish();
}

Event session_of(const Trace& trace) {
  const Events sessions = trace.of(Kind::session);
  return sessions.empty() ? Event() : sessions.front();
}

}  // namespace tracevet::check
