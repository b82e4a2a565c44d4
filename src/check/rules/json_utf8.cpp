#include "check/defects.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::json_utf8 {
namespace {

constexpr std::string_view explanation = R"(
A name that points at freed memory comes out as random bytes, and most parsers then reject the whole
file. Half of a surrogate pair in a `\u` escape counts too.

A byte-order mark, or a file saved as UTF-16, is a note.
)";

constexpr std::string_view impact =
    "some viewers refuse it, and `tracevet repair` converts it; no event is affected";
constexpr Code utf16{"utf-16", note, "the file is in UTF-16", "the file was saved as UTF-16",
                     impact};
constexpr Code byte_order_mark{"byte-order-mark", note, "the file starts with a byte-order mark",
                               "the file starts with a byte-order mark", impact};

void check(const Trace& trace, Audit& audit) {
  report_defects(trace, trace::DefectFamily::encoding, audit);
  const trace::Encoding encoding = trace.contents().encoding;
  if (encoding == trace::Encoding::utf8) return;
  audit.report(encoding == trace::Encoding::utf16 ? utf16 : byte_order_mark, 1);
}

}  // namespace

Rule rule() {
  return {.id = "json-utf8",
          .summary = "The text is validly encoded.",
          .explanation = explanation,
          .codes = defect_codes(trace::DefectFamily::encoding, {utf16, byte_order_mark}),
          .judges_file = true,
          .check = check};
}

}  // namespace tracevet::check::rules::json_utf8
