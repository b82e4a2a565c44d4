#include <bit>

#include "check/rule.hpp"

namespace tracevet::check::rules::event_schema {
namespace {

constexpr std::string_view explanation = R"(
A slice (`X`) needs `name`, `pid`, `tid`, `ts` and `dur`; a flow (`s`, `f`) needs `pid`, `tid`, `ts`
and `id`; a counter needs `args`. The correlation of a call or of device work is an integer, as is an
`External id`.

A pid or tid may be a string, and `"7"` is the same row as `7`. Times may be in quotes if the
exporter always writes them so. A `stream` arg that is not an integer warns.
)";

constexpr Code bad_field{"bad-field", error, "a field is missing or of the wrong type",
                         "{share:event} had a field missing or of the wrong type",
                         "viewers drop or misplace these events; the others are unaffected"};
constexpr Code bad_stream{"bad-stream", warning, "a `stream` is not an integer",
                          "{share:event} had a stream that is not an integer",
                          "analysers that group by stream fail on them; times are unaffected"};

using trace::Field;
using trace::Signature;

constexpr unsigned bits(std::initializer_list<Field> fields) {
  unsigned all = 0;
  for (const Field field : fields) all |= trace::FieldStates::bit(field);
  return all;
}

unsigned required_in(char phase) {
  constexpr unsigned placed = bits({Field::phase, Field::pid, Field::tid, Field::start});
  switch (phase) {
    case 'X': return placed | bits({Field::name, Field::duration});
    case 'B': return placed | bits({Field::name});
    case 'E': return placed;
    case 's':
    case 't':
    case 'f': return placed | bits({Field::id});
    case 'i':
    case 'I': return bits({Field::name, Field::start});
    case 'C': return bits({Field::name, Field::pid, Field::start, Field::args});
    case 'M': return bits({Field::name, Field::pid});
    default: return bits({Field::phase});
  }
}

class Schema {
 public:
  explicit Schema(const Trace& trace) {
    // Some exporters quote every time, and viewers accept that.
    const auto count = [&](Field field) {
      return trace.count_events([&](const Signature& one) { return one.fields.has(field); });
    };
    quotes_times_ = trace.contents().outline.is_bare_array ||
                    2 * count(Field::quoted_time) > count(Field::start);
  }

  static unsigned missing(const Signature& event) {
    return required_in(event.phase) & ~unsigned{event.fields.present};
  }

  unsigned malformed(const Signature& event) const {
    unsigned fields = event.fields.malformed & ~bits({Field::binding});
    if (!quotes_times_) fields |= event.fields.present & bits({Field::quoted_time});
    // Elsewhere, args by these names are the user's own.
    const bool is_linked = is_call(event.kind) || is_work(event.kind);
    if (!is_linked) fields &= ~bits({Field::correlation});
    if (!is_linked && !is_host_slice(event.kind)) fields &= ~bits({Field::external_id});
    return fields;
  }

  bool is_broken_by(const Signature& event) const {
    constexpr std::string_view phases = "XBEiICMstfbneSTpFPNODVvRc()=";
    return missing(event) != 0 || malformed(event) != 0 ||
           phases.find(event.phase) == std::string_view::npos;
  }

  std::string problem(const Signature& event) const {
    const auto name_of = [](unsigned fields) {
      return trace::field_names.at(std::countr_zero(fields));
    };
    if (!event.fields.is_valid(Field::event)) return "it is not an object";
    if (missing(event) != 0) return fmt::format("it has no \"{}\"", name_of(missing(event)));
    if (malformed(event) != 0)
      return fmt::format("its \"{}\" has the wrong type", name_of(malformed(event)));
    return fmt::format("there is no phase \"{}\"", event.phase);
  }

 private:
  bool quotes_times_ = false;
};

void check(const Trace& trace, Audit& audit) {
  const Schema schema(trace);
  const trace::ArgKey stream = trace.key("stream");
  const auto has_bad_stream = [&](const Signature& event) {
    const std::span args(event.args, event.arg_count);
    const auto arg =
        std::ranges::find(args, static_cast<std::uint32_t>(stream), &trace::ArgSlot::key);
    return (event.kind == Kind::op || is_work(event.kind)) && arg != args.end() &&
           arg->type != trace::JsonType::integer && !schema.is_broken_by(event);
  };
  for (const Event event : trace.events_with(has_bad_stream)) audit.flag(bad_stream, event);
  Violations wrong;
  for (const Event event :
       trace.events_with([&](const Signature& one) { return schema.is_broken_by(one); }))
    wrong.push_back({event});
  audit.add_checked(trace.size());
  audit.report(bad_field, wrong, {}, [&](const Violation& violation) {
    return fmt::format("{}: {}", describe(violation.event),
                       schema.problem(violation.event.signature()));
  });
}

}  // namespace

Rule rule() {
  return {.id = "event-schema",
          .summary = "Each event has the fields that its phase needs, of the right types.",
          .explanation = explanation,
          .codes = {bad_field, bad_stream},
          .args = {"stream"},
          .judges_file = true,
          .aspects = about_times | about_links | about_fields,
          .check = check};
}

}  // namespace tracevet::check::rules::event_schema
