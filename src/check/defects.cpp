#include "check/defects.hpp"

#include "util/text.hpp"

namespace tracevet::check {

void report_defects(const Trace& trace, trace::DefectFamily family, Audit& audit) {
  audit.add_checked(trace.size());
  const trace::DefectLog& log = trace.contents().outline.defects;
  for (const trace::Defect defect : log.found()) {
    if (info_of(defect).family != family) continue;
    const bool is_lost =
        defect == trace::Defect::unreadable || defect == trace::Defect::trailing_text;
    audit.report(
        log[defect].items,
        {.message =
             fmt::format("invalid JSON in {}: {}", util::count_of(log[defect].items, "place"),
                         info_of(defect).problem),
         .impact = is_lost ? "strict parsers reject the file, and that text is lost; the rest is "
                             "unaffected, and `tracevet repair` saves it"
                           : "strict parsers reject the file; no event is lost, and `tracevet "
                             "repair` writes a copy that opens"},
        log[defect].spots);
  }
}

}  // namespace tracevet::check
