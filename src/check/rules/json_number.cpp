#include <bitset>

#include "check/defects.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
A copy of zero duration has had infinite bandwidth, and a French or German locale has leaked its
decimal comma into kernel arguments. Integers of any size are fine.

It also warns if nanoseconds were written without their leading zeros, which shows as hundreds of
different fractions, none of them below .100.
)";

constexpr Code unpadded{
    "unpadded", warning, "fractions have lost their leading zeros",
    "no time has a zero after its point, so fractions were written unpadded",
    "a tenth of all times are up to 0.9 us late; longer durations are barely affected"};

/// Printing 5 ns as ".5" is valid JSON, but it leaves no time between .001 and .099.
void check_padding(const Trace& trace, Audit& audit) {
  std::bitset<util::microsecond> fractions;
  for (const Nanoseconds start : trace.contents().columns.start) {
    const Nanoseconds fraction = start % util::microsecond;
    if (fraction > 0 && fraction < 100) return;
    fractions.set(std::abs(fraction));
  }
  // With this many, missing a tenth of all fractions by chance has odds of one in 10^16.
  constexpr std::size_t enough = 300;
  if (fractions.count() >= enough) audit.report(unpadded, 1);
}

void check(const Trace& trace, Audit& audit) {
  report_defects(trace, trace::DefectFamily::number, audit);
  check_padding(trace, audit);
}

}  // namespace

Rule json_number() {
  return {.id = "json-number",
          .summary = "No number is a bare inf or NaN, in hexadecimal, or has a decimal comma.",
          .explanation = explanation,
          .codes = defect_codes(trace::DefectFamily::number, {unpadded}),
          .check = check};
}

}  // namespace tracevet::check::rules
