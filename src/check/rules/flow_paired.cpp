#include <map>

#include "check/edits.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::flow_paired {
namespace {

constexpr std::string_view explanation = R"(
The flow is the arrow from a launch to its kernel, and how many analysers find a kernel's operator.
Kineto starts one only for calls on a list, so a launch function that is missing from the list starts
none.

Every kernel and graph launch must start a flow, as must any unknown call that ran a kernel, and the
copies that the back end's profile names. ROCm's memsets start none, nor does a launch on XPU that goes
straight to the driver. A launch with no start is counted once, however many kernels it ran.

Where flows join the nodes of a graph, as PyTorch's CUPTI monitor can draw them, only the first node must
finish the launch's. A trace with no flow at all warns, since many tools drop them.
)";

std::string with_work(const Violation& violation) {
  const Events work = violation.event.work();
  const bool is_kernels =
      std::ranges::all_of(work, [](Event event) { return event.kind() == Kind::kernel; });
  return fmt::format("{}, {}", describe(violation.event),
                     util::count_of(work.size(), is_kernels ? "kernel" : "device event"));
}

constexpr std::string_view no_arrow =
    "viewers draw no arrow from these launches; kernel times are unaffected";
constexpr Code copy_no_start{"copy-no-start",
                             error,
                             "a copy or memset call starts no flow",
                             "{share:copy or memset call} started no flow to the work",
                             no_arrow,
                             with_work};
constexpr Code graph_no_start{"graph-no-start",
                              error,
                              "a graph launch starts no flow",
                              "{share:graph launch} started no flow to the work",
                              no_arrow,
                              with_work};
constexpr Code no_start{"no-start",
                        error,
                        "a kernel launch starts no flow",
                        "{share:kernel launch} started no flow to the work",
                        no_arrow,
                        with_work};
constexpr Code no_finish{"no-finish", error, "work does not finish its launch's flow",
                         "{share:device event} did not finish the flow from the launch",
                         "viewers draw no arrow to this work; kernel times are unaffected"};
constexpr Code no_flows{"no-flows",
                        warning,
                        "the trace has no flow from any launch",
                        "the trace has no flows for its {count:launch}",
                        no_arrow,
                        with_work};

const Code& code_for(Event call) {
  const Role role = call.role();
  if (role == Role::graph_launch) return graph_no_start;
  return role == Role::copy || role == Role::blocking_copy || role == Role::memset ? copy_no_start
                                                                                   : no_start;
}

bool should_start_flow(const Trace& trace, Event call) {
  if (call.label().starts_flow) return true;
  if (call.kind() == Kind::driver_call && trace.profile().quirks.flowless_driver_calls)
    return false;
  // Tracers most often forget a launch function that is too new for any profile.
  return call.role() == Role::none && call.work().front().kind() == Kind::kernel;
}

/// The node before may be one that leaves no event, or a host node that has lost its id.
bool may_follow_node(const Trace& trace, Event work) {
  const Event call = work.parent();
  if (call.role() != Role::graph_launch) return false;
  const Events unlinked = trace.work().between(&Event::correlation, 0, 0);
  return (trace.has_node_flows() && work != call.work().front()) ||
         (!unlinked.empty() && unlinked.front().kind() == Kind::graph_node);
}

struct Tally {
  std::size_t calls = 0;
  Violations unstarted;
};

void check(const Trace& trace, Audit& audit) {
  std::map<const Code*, Tally> tallies;
  Violations unfinished;
  std::size_t all_work = 0;
  for (const Event call : trace.calls()) {
    if (!call.has_work() || !should_start_flow(trace, call)) continue;
    audit.add_checked();
    Tally& tally = tallies[&code_for(call)];
    ++tally.calls;
    if (!call.flow()) tally.unstarted.push_back({call});
    for (const Event work : call.work()) {
      ++all_work;
      if (call.flow() && !work.flow() && !may_follow_node(trace, work))
        unfinished.push_back({work, call});
    }
  }
  std::optional<Cut> cut;
  for (auto& [code, tally] : tallies) {
    if (!cut && !tally.unstarted.empty()) cut = Cut::of(trace);
    // A cut can keep a call that lies across it, and not the start of its flow. That is no excuse
    // where all similar ones lack one too.
    if (tally.calls == 1 || tally.unstarted.size() < tally.calls) {
      std::erase_if(tally.unstarted,
                    [&](const Violation& one) { return one.event.start() < cut->first; });
    }
    if (!trace.of(Kind::launch_flow).empty()) {
      audit.report(*code, tally.unstarted, out_of(tally.calls));
      continue;
    }
    for (const Violation& one : tally.unstarted) audit.flag(no_flows, one.event);
  }
  audit.report(no_finish, unfinished, out_of(all_work));
}

}  // namespace

Rule rule() {
  return {.id = "flow-paired",
          .summary = "A launch and its work, both present, are joined by a flow start and finish.",
          .explanation = explanation,
          .codes = {copy_no_start, graph_no_start, no_start, no_finish, no_flows},
          .needs_every_event = true,
          .aspects = about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::flow_paired
