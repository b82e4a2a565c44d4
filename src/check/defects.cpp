#include "check/defects.hpp"

namespace tracevet::check {

namespace {

Code code_of(const trace::DefectInfo& defect) {
  return {defect.code, Severity::error, defect.problem, "invalid JSON in {count:place}: {problem}",
          defect.repair == "dropped" ? "strict parsers reject the file, and that text is lost; the "
                                       "rest is unaffected, and `tracevet repair` saves it"
                                     : "strict parsers reject the file; no event is lost, and "
                                       "`tracevet repair` writes a copy that opens"};
}

}  // namespace

std::vector<Code> defect_codes(trace::DefectFamily family, std::vector<Code> others) {
  for (const trace::DefectInfo& defect : trace::defect_table) {
    if (defect.family == family) others.push_back(code_of(defect));
  }
  return others;
}

void report_defects(const Trace& trace, trace::DefectFamily family, Audit& audit) {
  if (trace.format() != trace::Format::json) return;
  audit.add_checked(trace.size());
  const trace::DefectLog& log = trace.contents().outline.defects;
  for (const trace::Defect defect : log.found()) {
    if (info_of(defect).family != family) continue;
    audit.report(code_of(info_of(defect)), log[defect].items,
                 {{"problem", std::string(info_of(defect).problem)}}, log[defect].spots);
  }
}

}  // namespace tracevet::check
