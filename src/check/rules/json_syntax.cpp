#include "check/defects.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::json_syntax {
namespace {

constexpr std::string_view explanation = R"(
Kineto builds its JSON by hand, so a Windows path, a quote in a file name or an empty value can make
the whole file unreadable to viewers.

There is one finding for each kind of mistake. It counts the events and header keys that have it,
and gives the position of the first mistake in each. tracevet mends the event in memory and reads
on, or drops the event if it cannot be mended. `tracevet repair` writes the mended trace.
)";

void check(const Trace& trace, Audit& audit) {
  report_defects(trace, trace::DefectFamily::syntax, audit);
}

}  // namespace

Rule rule() {
  return {.id = "json-syntax",
          .summary = "Quotes, escapes, commas and control characters are strict JSON.",
          .explanation = explanation,
          .codes = defect_codes(trace::DefectFamily::syntax),
          .judges_file = true,
          .check = check};
}

}  // namespace tracevet::check::rules::json_syntax
