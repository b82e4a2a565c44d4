#include "check/defects.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
A name that points at freed memory comes out as random bytes, and most parsers then reject the whole
file. Half of a surrogate pair in a `\u` escape counts too.

A byte-order mark, or a file saved as UTF-16, is a note.
)";

void check(const Trace& trace, Audit& audit) {
  report_defects(trace, trace::DefectFamily::encoding, audit);
  const trace::Encoding encoding = trace.contents().encoding;
  if (encoding == trace::Encoding::utf8) return;
  audit.report(
      1, {.severity = Severity::note,
          .message = encoding == trace::Encoding::utf16 ? "the file was saved as UTF-16"
                                                        : "the file starts with a byte-order mark",
          .impact =
              "some viewers refuse it, and `tracevet repair` converts it; no event is affected"});
}

}  // namespace

Rule json_utf8() {
  return {.id = "json-utf8",
          .summary = "The text is validly encoded.",
          .explanation = explanation,
          .check = check};
}

}  // namespace tracevet::check::rules
