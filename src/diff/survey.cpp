#include "diff/survey.hpp"

#include <compare>
#include <set>

#include <fmt/format.h>

#include "check/recording.hpp"
#include "diff/fields.hpp"
#include "diff/steady_name.hpp"
#include "trace/kernels.hpp"

namespace tracevet::diff {
namespace {

using trace::Event;
using trace::Kind;
using trace::Role;

constexpr std::array<std::string_view, backend::role_names.size()> calls_by_role{
    "kernel launches", "graph launches", "blocking copy calls", "copy calls",
    "memset calls",    "device syncs",   "stream syncs",        "event syncs",
    "event records",   "capture begins", "capture ends"};

std::string calls_of(Role role) {
  return std::string(calls_by_role.at(static_cast<std::size_t>(role)));
}

bool is_replayed(Event work) { return work.parent() && work.parent().role() == Role::graph_launch; }

std::string noun_of(Event work) {
  if (work.kind() == Kind::kernel) return "kernels";
  return work.kind() == Kind::copy ? "copies" : "memsets";
}

/// Events that agree in all of these add to the same facts, so the words for a million events are
/// put together only a few hundred times.
struct Likeness {
  Kind kind = Kind::other;
  std::uint32_t label = 0;
  std::uint32_t op = trace::no_event;
  std::uint32_t call = trace::no_event;
  char phase = 0;
  bool has_flow = false;
  bool has_work = false;
  bool is_free = false;

  auto operator<=>(const Likeness&) const = default;
};

struct Group {
  Event example;
  std::uint64_t count = 0;
};

class Surveyor {
 public:
  explicit Surveyor(const trace::Trace& trace) : trace_(trace), classes_(trace) {
    for (const trace::Label& label : trace.labels()) {
      names_.push_back(label.kind == Kind::python ? steady_frame_name(label.name)
                                                  : steady_name(label.name));
    }
    if (trace.of(Kind::python).empty()) return;
    ops_.resize(trace.rows().size());
    for (std::size_t row = 0; row < ops_.size(); ++row) {
      for (const Event slice : trace.host_slices(row)) {
        if (slice.kind() == Kind::op) ops_[row].push_back(slice.id());
      }
    }
  }

  Shape run() {
    Fields fields(trace_);
    std::map<Likeness, Group> groups;
    std::set<std::uint32_t> streams;
    for (trace::EventId id = 0; id < trace_.size(); ++id) {
      const Event event = trace_[id];
      if (!is_steady(event)) continue;
      if (has_steady_fields(event)) fields.count(event);
      if (is_work(event.kind())) streams.insert(event.row_id());
      ++groups.try_emplace(likeness_of(event), Group{event}).first->second.count;
    }
    if (groups.empty()) return shape_;

    for (const auto& [likeness, group] : groups) add(group.example, group.count);
    if (!streams.empty()) shape_.add(Aspect::work, "streams with work", streams.size());
    fields.add_to(shape_);
    return std::move(shape_);
  }

 private:
  /// What runs outside operators includes watchdogs, pollers, lazy imports and the collector.
  bool is_steady(Event event) const {
    if (event.kind() == Kind::python) return encloses_op(event);
    if (is_call(event.kind())) return event.role() != Role::none || event.op();
    return check::is_activity(event.kind());
  }

  static bool has_steady_fields(Event event) {
    if (is_call(event.kind())) return event.role() != Role::none;
    return event.kind() != Kind::other && event.kind() != Kind::counter;
  }

  bool encloses_op(Event frame) const {
    const trace::Events ops = trace::Events(trace_, ops_[frame.row_id()])
                                  .between(&Event::start, frame.start(), frame.end());
    return !ops.empty() && contains(frame, ops.front(), 0);
  }

  /// Where device work came from.
  std::string origin_of(Event work) const {
    if (!work.parent()) return "with no launch";
    if (is_replayed(work)) return "replayed from a graph";
    return work.op() ? "under " + names_[work.op().label_id()] : "under no operator";
  }

  bool is_free(Event event) const {
    return event.kind() == Kind::memory && event.arg(bytes_).number() < 0;
  }

  Likeness likeness_of(Event event) const {
    const auto label_of = [](Event other) { return other ? other.label_id() : trace::no_event; };
    return {.kind = event.kind(),
            .label = event.label_id(),
            .op = label_of(event.op()),
            .call = label_of(is_work(event.kind()) ? event.parent() : Event()),
            .phase = event.phase(),
            .has_flow = bool{event.flow()},
            .has_work = event.has_work(),
            .is_free = is_free(event)};
  }

  void add(Event event, std::uint64_t count) {
    const std::string& name = names_[event.label_id()];
    switch (event.kind()) {
      case Kind::op:
        shape_.add(Aspect::operators,
                   event.op() ? fmt::format("{} in {}", name, names_[event.op().label_id()]) : name,
                   count);
        break;
      case Kind::annotation: shape_.add(Aspect::operators, "annotation " + name, count); break;
      case Kind::python: shape_.add(Aspect::stacks, name, count); break;
      case Kind::memory:
        shape_.add(Aspect::memory, is_free(event) ? "frees" : "allocations", count)
            .depends_on_format = true;
        break;
      case Kind::runtime_call:
      case Kind::driver_call: add_calls(event, count); break;
      case Kind::kernel:
      case Kind::copy:
      case Kind::memset: add_work(event, count); break;
      case Kind::graph_node: shape_.add(Aspect::work, "graph node " + name, count); break;
      case Kind::device_annotation: shape_.add(Aspect::work, "annotation " + name, count); break;
      case Kind::device_wait: shape_.add(Aspect::work, "wait " + name, count); break;
      case Kind::metric_range: shape_.add(Aspect::work, "ranges with metrics", count); break;
      case Kind::counter:
        shape_.add(Aspect::work, "counter " + name, count, Measure::presence);
        break;
      case Kind::gradient_flow:
        shape_
            .add(Aspect::flows,
                 event.phase() == 's' ? "forward operators that start a flow"
                                      : "backward operators that finish a flow",
                 count)
            .depends_on_format = true;
        break;
      case Kind::launch_flow: break;  // Counted at the events that they join.
      default:
        shape_
            .add(Aspect::fields,
                 fmt::format("events of category `{}`", bounded_name(event.label().category)),
                 count, Measure::presence)
            .depends_on_format = event.phase() != 'X';
    }
  }

  void add_calls(Event call, std::uint64_t count) {
    if (call.role() == Role::none) {
      shape_.add(Aspect::calls, bounded_name(call.name()), count, Measure::own_presence);
      return;
    }
    shape_.add(Aspect::calls, calls_of(call.role()), count);
    if (call.has_work()) add_flows(calls_of(call.role()), "that start a flow", call, count);
  }

  void add_work(Event work, std::uint64_t count) {
    const std::string what = work.kind() == Kind::kernel
                                 ? fmt::format("{} kernels", name_of(classes_.of(work)))
                                 : noun_of(work);
    Fact& fact = shape_.add(Aspect::work, fmt::format("{} {}", what, origin_of(work)), count);
    auto& commonest = commonest_[&fact];
    commonest = std::max(commonest, {count, work.name()});
    fact.detail = fmt::format("such as {}", util::shorten(commonest.second, longest_name));
    add_flows((is_replayed(work) ? "replayed " : "") + noun_of(work), "that finish a flow", work,
              count);
  }

  void add_flows(const std::string& population, const std::string& trait, Event event,
                 std::uint64_t count) {
    shape_.populations[population] += count;
    shape_.add_share(Aspect::flows, population, trait, event.flow() ? count : 0);
  }

  const trace::Trace& trace_;
  trace::KernelClasses classes_;
  trace::ArgKey bytes_ = trace_.key("Bytes");
  std::vector<std::string> names_;                ///< By label: as they are in every recording.
  std::vector<std::vector<trace::EventId>> ops_;  ///< By row, if there are Python frames.
  Shape shape_{.backend = trace_.profile().name, .format = trace_.format()};
  std::map<const Fact*, std::pair<std::uint64_t, std::string_view>> commonest_;
};

}  // namespace

Shape survey(const trace::Trace& trace) { return Surveyor(trace).run(); }

}  // namespace tracevet::diff
