#include <set>

#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
The correlation id is all that joins a launch to its work. When threads race for it, several kernels
share one launch while others have none.

A graph launch needs an id of its own too, but runs any number of kernels. The driver calls that a
runtime call makes may share its id, as on XPU.
)";

/// Another call of the same layer and process with the launch's id, that is not part of it.
Event rival_of(Event launch, Events calls, std::size_t index, Nanoseconds slack) {
  const auto is_rival = [&](Event other) {
    const bool is_nested = other.row_id() == launch.row_id() && other.role() != launch.role() &&
                           (contains(launch, other, slack) || contains(other, launch, slack));
    return other.correlation() == launch.correlation() && other.kind() == launch.kind() &&
           other.row().process == launch.row().process && !is_nested;
  };
  // Calls with one id are adjacent, and only a few layers lie between two that clash.
  constexpr std::size_t reach = 8;
  for (std::size_t near = index - std::min(index, reach);
       near < std::min(calls.size(), index + reach); ++near) {
    if (near != index && calls[near].correlation() == launch.correlation() && is_rival(calls[near]))
      return calls[near];
  }
  return {};
}

/// A launch on several devices runs one kernel on each.
bool has_several_kernels(Event launch) {
  const Events work = launch.work();
  if (work.size() < 2) return false;
  std::set<std::uint32_t> devices;
  return std::ranges::any_of(work, [&](Event event) {
    return event.kind() == Kind::kernel && !devices.insert(event.row().process).second;
  });
}

void check(const Trace& trace, Audit& audit) {
  Faults unnumbered;
  Faults reused;
  Faults crowded;
  const Events calls = trace.calls();
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const Event launch = calls[index];
    if (!is_launch(launch.role())) continue;
    audit.add_checked();
    if (launch.correlation() == 0) {
      unnumbered.push_back({launch});
    } else if (const Event rival = rival_of(launch, calls, index, trace.resolution())) {
      reused.push_back({launch, rival});
    } else if (launch.role() == Role::kernel_launch && has_several_kernels(launch)) {
      crowded.push_back({launch});
    }
  }
  const auto verdict = [&](const Faults& faults, std::string_view problem) {
    return Verdict{
        .message = fmt::format("{} {}", share(faults.size(), audit.checked(), "launch"), problem),
        .impact =
            "kernels are charged to the wrong operators, or to none; kernel times are unaffected"};
  };
  audit.report(unnumbered, verdict(unnumbered, "had no correlation id"));
  audit.report(reused, verdict(reused, "shared a correlation id with another call"),
               [](const Fault& fault) {
                 return fmt::format("{}, as has {} on line {}", describe(fault.event),
                                    fault.other.name(), fault.other.place().line);
               });
  audit.report(crowded, verdict(crowded, "ran more than one kernel"), [](const Fault& fault) {
    return fmt::format("{}, {}", describe(fault.event),
                       util::count_of(fault.event.work().size(), "kernel"));
  });
}

}  // namespace

Rule correlation_unique() {
  return {.id = "correlation-unique",
          .summary = "A plain launch has a nonzero id of its own, and one kernel.",
          .explanation = explanation,
          .check = check};
}

}  // namespace tracevet::check::rules
