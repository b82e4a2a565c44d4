#include <bitset>

#include "check/defects.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::json_number {
namespace {

constexpr std::string_view explanation = R"(
Kineto has written an infinite bandwidth for a copy of zero duration. In a French or German locale
it has written kernel arguments with a decimal comma. Either makes the file invalid JSON.

The rule warns if nanoseconds were written without their leading zeros. The sign of that is a trace
with hundreds of different fractions, none of them below .100.

Viewers read numbers as doubles, which hold 53 bits. So the rule also warns of a time in
microseconds since 1970 that has decimals, and of a larger flow id that is not in quotes.
)";

constexpr Code unpadded{
    "unpadded", warning, "fractions have lost their leading zeros",
    "no time has a zero after its point, so fractions were written unpadded",
    "a tenth of all times are up to 0.9 us late; longer durations are barely affected"};

constexpr Code imprecise_time{
    "imprecise-time", warning, "a time has more digits than a double",
    "{share:event} had a time that does not fit a double",
    "viewers move them by up to a quarter of a microsecond, and may hide those that then overlap"};
constexpr Code imprecise_id{"imprecise-id", warning, "a flow's id has more digits than a double",
                            "{count:flow end} had an id that does not fit a double",
                            "viewers may join the wrong ends; times are unaffected"};

void check_precision(const Trace& trace, Audit& audit) {
  constexpr std::int64_t most_exact = std::int64_t{1} << 53;
  // Up to here, doubles are less than 10 ns apart.
  constexpr Nanoseconds latest_precise = (std::int64_t{1} << 46) * util::microsecond;
  for (trace::EventId id = 0; id < trace.size() && trace.resolution() < util::microsecond; ++id) {
    const Nanoseconds start = trace[id].start();
    if (start >= latest_precise && start % util::microsecond != 0 && trace[id].phase() != 'M')
      audit.flag(imprecise_time, trace[id]);
  }
  for (const Kind kind : {Kind::launch_flow, Kind::gradient_flow}) {
    for (const Event flow : trace.of(kind)) {
      if (flow.correlation() > most_exact && !flow.has(trace::Field::quoted_id))
        audit.flag(imprecise_id, flow);
    }
  }
}

/// Printing 5 ns as ".5" is valid JSON, but it leaves no time between .001 and .099.
void check_padding(const Trace& trace, Audit& audit) {
  std::bitset<util::microsecond> fractions;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Nanoseconds fraction = trace[id].start() % util::microsecond;
    if (fraction > 0 && fraction < 100) return;
    fractions.set(std::abs(fraction));
  }
  // With this many, missing a tenth of all fractions by chance has odds of one in 10^16.
  constexpr std::size_t enough = 300;
  if (fractions.count() >= enough) audit.report(unpadded, 1);
}

void check(const Trace& trace, Audit& audit) {
  if (trace.format() != trace::Format::json) return;
  report_defects(trace, trace::DefectFamily::number, audit);
  check_padding(trace, audit);
  check_precision(trace, audit);
}

}  // namespace

Rule rule() {
  return {
      .id = "json-number",
      .summary = "No number is a bare inf or NaN, in hexadecimal, or has a decimal comma.",
      .explanation = explanation,
      .codes = defect_codes(trace::DefectFamily::number, {unpadded, imprecise_time, imprecise_id}),
      .judges_file = true,
      .check = check};
}

}  // namespace tracevet::check::rules::json_number
