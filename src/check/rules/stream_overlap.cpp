#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Overlap usually means that an end was stamped late. It is never an error, since hardware can start
a kernel while the last one drains. Where the call that launched it can ask for that, as with CUDA's
programmatic dependent launch, it is a note.
)";

bool may_have_dependent_launch(const Trace& trace) {
  const auto majors = trace.header().texts("deviceProperties[].computeMajor");
  return majors.empty() || std::ranges::any_of(majors, [&](std::string_view major) {
           return util::parse_integer(major) >= trace.profile().work.dependent_launch_since;
         });
}

void check(const Trace& trace, Audit& audit) {
  const bool is_able = may_have_dependent_launch(trace);
  const auto may_start_early = [&](Event work) {
    return is_able && work.kind() == Kind::kernel && work.parent() &&
           util::any_matches(trace.profile().dependent_launches, work.parent().name());
  };
  const Nanoseconds slack = trace.resolution() + audit.tolerance();
  Faults overlaps;
  Faults dependent;
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    Event previous;
    for (const Event work : trace.device_work(row)) {
      audit.add_checked();
      if (previous && work.start() < previous.end() - slack) {
        (may_start_early(work) ? dependent : overlaps).push_back({work, previous});
      }
      // Against its neighbour, so that one inflated duration is one fault.
      previous = work;
    }
  }
  const auto message = [&](const Faults& faults) {
    return share(faults.size(), audit.checked(), "device event") +
           " started before the previous one on the stream ended";
  };
  const auto describe_overlap = [](const Fault& fault) {
    return fmt::format("{}: {} before the end of {}", describe(fault.event),
                       util::format_duration(fault.other.end() - fault.event.start()),
                       describe(fault.other));
  };
  audit.report(overlaps,
               {Severity::warning, message(overlaps),
                "viewers may hide them, and their durations add up to more than the stream was "
                "busy; counts are unaffected"},
               describe_overlap);
  audit.report(
      dependent,
      {Severity::note, message(dependent),
       "dependent launch allows this, so the times are right; Perfetto may hide these kernels"},
      describe_overlap);
}

}  // namespace

Rule stream_overlap() {
  return {.id = "stream-overlap",
          .summary = "Work on one stream is serial.",
          .explanation = explanation,
          .tolerance = 0,
          .check = check};
}

}  // namespace tracevet::check::rules
