#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Overlap usually means that an end was stamped late. It is never an error, since hardware can start
a kernel while the last one drains. Where the call that launched it can ask for that, as with CUDA's
programmatic dependent launch, it is a note.
)";

std::string describe_overlap(const Violation& violation) {
  const auto& [work, previous] = violation;
  return fmt::format("{}: {} before the end of {}", describe(work),
                     util::format_duration(previous.end() - work.start()), describe(previous));
}

constexpr std::string_view message =
    "{share:device event} started before the previous one on the stream ended";
constexpr Code overlap{"overlap",
                       warning,
                       "work starts before the previous work ends",
                       message,
                       "viewers may hide them, and their durations add up to more than the stream "
                       "was busy; counts are unaffected",
                       describe_overlap};
constexpr Code dependent{
    "dependent-launch",
    note,
    "the same, where its launch can ask for that",
    message,
    "dependent launch allows this, so the times are right; Perfetto may hide these kernels",
    describe_overlap};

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
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    Event previous;
    for (const Event work : trace.device_work(row)) {
      audit.add_checked();
      if (previous && work.start() < previous.end() - slack) {
        audit.flag(may_start_early(work) ? dependent : overlap, work, previous);
      }
      // Against its neighbour, so that one inflated duration is one violation.
      previous = work;
    }
  }
}

}  // namespace

Rule stream_overlap() {
  return {.id = "stream-overlap",
          .summary = "Work on one stream is serial.",
          .explanation = explanation,
          .codes = {overlap, dependent},
          .tolerance = 0,
          .check = check};
}

}  // namespace tracevet::check::rules
