#include <algorithm>

#include "check/recording.hpp"
#include "check/rule.hpp"

namespace tracevet::check::rules::name_intact {
namespace {

constexpr std::string_view explanation = R"(
A name is garbled if it holds invalid UTF-8, U+FFFD or a control character that JSON has no
short escape for. That usually means that the profiler read it after it was freed.

A name whose bytes already break the file's JSON is not reported again.

A placeholder is a warning. Kineto writes `unknown` for any name with an unprintable byte, and
`INVALID` for a runtime call that it has no name for. If such a call ran nothing on the device, it
is only a note. In a trace from before late 2024, when every trace had such calls, it is no finding.
)";

constexpr std::string_view impact =
    "totals by name put these events in the wrong place; their times are unaffected";
constexpr Code garbled{"garbled", error, "a name is blank or garbled",
                       "{share:event} had a blank or garbled name", impact};
constexpr Code placeholder{"placeholder", warning, "a name is `unknown` or `INVALID`",
                           "{share:event} had a placeholder for a name", impact};
constexpr Code unnamed_call =
    placeholder.variant("unnamed-call", note, "as placeholder, for a call that ran nothing");

enum class Health : std::uint8_t { intact, damaged, stand_in };

Health health_of(const trace::Label& label, const trace::DefectLog& defects) {
  // Source text and users' labels hold tabs and line breaks. A Windows path that was not escaped
  // gives the rest, as in torch\nn\functional.py.
  const auto is_control = [](unsigned char byte) {
    constexpr std::string_view ordinary = "\t\n\r\f\b";
    return (byte < ' ' || byte == 0x7F) &&
           ordinary.find(static_cast<char>(byte)) == std::string_view::npos;
  };
  const bool had_bad_bytes = label.name.find("\xef\xbf\xbd") != std::string_view::npos;
  const bool has_control = std::ranges::any_of(label.name, is_control);
  if ((had_bad_bytes && defects[trace::Defect::bad_encoding].items > 0) ||
      (has_control && defects[trace::Defect::control_character].items > 0))
    return Health::intact;
  if (util::trim(label.name).empty() || had_bad_bytes || has_control) return Health::damaged;
  const bool is_placeholder = label.name == "unknown" || label.name == "<unknown>" ||
                              (is_call(label.kind) && label.name == "INVALID");
  return is_placeholder ? Health::stand_in : Health::intact;
}

void check(const Trace& trace, Audit& audit) {
  std::vector<Health> healths(trace.labels().size());
  std::ranges::transform(trace.labels(), healths.begin(), [&](const trace::Label& label) {
    return health_of(label, trace.contents().outline.defects);
  });

  const bool is_of_today = is_recent(trace);
  const auto shows_name = [](const trace::Signature& event) {
    return (event.phase == 'X' || event.phase == 'i' || event.phase == 'B') &&
           event.fields.is_valid(trace::Field::name);
  };
  audit.add_checked(trace.count_events(shows_name));
  for (const Event event : trace.events_with([&](const trace::Signature& one) {
         return shows_name(one) && healths[one.label] != Health::intact;
       })) {
    if (healths[event.label_id()] == Health::damaged) audit.flag(garbled, event);
    if (healths[event.label_id()] != Health::stand_in) continue;
    if (!is_call(event.kind()) || event.has_work()) {
      audit.flag(placeholder, event);
    } else if (is_of_today) {
      audit.flag(unnamed_call, event);
    }
  }
}

}  // namespace

Rule rule() {
  return {.id = "name-intact",
          .summary = "No name is blank or garbled.",
          .explanation = explanation,
          .codes = {garbled, placeholder, unnamed_call},
          .judges_file = true,
          .check = check};
}

}  // namespace tracevet::check::rules::name_intact
