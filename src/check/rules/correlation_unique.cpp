#include <set>

#include "check/rule.hpp"

namespace tracevet::check::rules::correlation_unique {
namespace {

constexpr std::string_view explanation = R"(
The correlation id is all that joins a launch to its work. When threads race for it, several kernels
share one launch while others have none.

A graph launch needs an id of its own too, but runs any number of kernels. The driver calls that a
runtime call makes may share its id, as on XPU.
)";

std::string with_rival(const Violation& violation) {
  const auto& [launch, rival] = violation;
  const model::Place place = rival.place();
  return fmt::format("{}, as has {} {} {}", describe(launch), rival.name(),
                     place.has_line() ? "on line" : "at byte",
                     place.has_line() ? place.line : place.offset);
}

std::string with_kernels(const Violation& violation) {
  return fmt::format("{}, {}", describe(violation.event),
                     util::count_of(violation.event.work().size(), "kernel"));
}

constexpr std::string_view impact =
    "kernels are charged to the wrong operators, or to none; kernel times are unaffected";
constexpr Code no_id{"no-id", error, "a launch has no correlation id",
                     "{share:launch} had no correlation id", impact};
constexpr Code reused_id{"reused-id",
                         error,
                         "two calls have one id",
                         "{share:launch} shared a correlation id with another call",
                         impact,
                         with_rival};
constexpr Code several_kernels{"several-kernels",
                               error,
                               "a plain launch has several kernels on one device",
                               "{share:launch} ran more than one kernel",
                               impact,
                               with_kernels};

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
  const Events calls = trace.calls();
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const Event launch = calls[index];
    if (!is_launch(launch.role())) continue;
    audit.add_checked();
    if (launch.correlation() == 0) {
      audit.flag(no_id, launch);
    } else if (const Event rival = rival_of(launch, calls, index, trace.resolution())) {
      audit.flag(reused_id, launch, rival);
    } else if (launch.role() == Role::kernel_launch && has_several_kernels(launch)) {
      audit.flag(several_kernels, launch);
    }
  }
}

}  // namespace

Rule rule() {
  return {.id = "correlation-unique",
          .summary = "A plain launch has a nonzero id of its own, and one kernel.",
          .explanation = explanation,
          .codes = {no_id, reused_id, several_kernels},
          .aspects = about_links,
          .check = check};
}

}  // namespace tracevet::check::rules::correlation_unique
