#include <map>

#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
The flow is the arrow from a launch to its kernel, and how many analysers find a kernel's operator.
Kineto starts one only for calls on a list, so a launch function that is missing from the list starts
none.

Every kernel and graph launch must start a flow, as must any unknown call that ran a kernel, and the
copies that the back end's profile names. ROCm's memsets start none. A launch with no start is counted
once, however many kernels it ran.
)";

std::string_view noun_of(Event call) {
  if (call.role() == Role::graph_launch) return "graph launch";
  return call.role() == Role::copy || call.role() == Role::blocking_copy ||
                 call.role() == Role::memset
             ? "copy or memset call"
             : "kernel launch";
}

bool should_start_flow(Event call) {
  if (call.label().starts_flow) return true;
  // Tracers most often forget a launch function that is too new for any profile.
  return call.role() == Role::none && call.work().front().kind() == Kind::kernel;
}

struct Tally {
  std::size_t calls = 0;
  Faults unstarted;
};

void check(const Trace& trace, Audit& audit) {
  std::map<std::string_view, Tally> tallies;
  Faults unfinished;
  std::size_t all_work = 0;
  for (const Event call : trace.calls()) {
    if (!call.has_work() || !should_start_flow(call)) continue;
    audit.add_checked();
    Tally& tally = tallies[noun_of(call)];
    ++tally.calls;
    if (!call.flow()) tally.unstarted.push_back({call});
    for (const Event work : call.work()) {
      ++all_work;
      if (call.flow() && !work.flow()) unfinished.push_back({work, call});
    }
  }

  for (const auto& [noun, tally] : tallies) {
    audit.report(
        tally.unstarted,
        {.message =
             share(tally.unstarted.size(), tally.calls, noun) + " started no flow to the work",
         .impact = "viewers draw no arrow from these launches; kernel times are unaffected"},
        [](const Fault& fault) {
          const Events work = fault.event.work();
          const bool is_kernels =
              std::ranges::all_of(work, [](Event event) { return event.kind() == Kind::kernel; });
          return fmt::format("{}, {}", describe(fault.event),
                             util::count_of(work.size(), is_kernels ? "kernel" : "device event"));
        });
  }
  audit.report(unfinished,
               {.message = share(unfinished.size(), all_work, "device event") +
                           " did not finish the flow from the launch",
                .impact = "viewers draw no arrow to this work; kernel times are unaffected"});
}

}  // namespace

Rule flow_paired() {
  return {.id = "flow-paired",
          .summary = "A launch and its work, both present, are joined by a flow start and finish.",
          .explanation = explanation,
          .needs_every_event = true,
          .check = check};
}

}  // namespace tracevet::check::rules
