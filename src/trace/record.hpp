#pragma once

// An event as a reader hands it over, whatever the file's format.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/finding.hpp"
#include "util/duration.hpp"

namespace tracevet::trace {

using EventId = std::uint32_t;
using util::Nanoseconds;

constexpr EventId no_event = ~EventId{0};

/// The parts of an event that have a column or a meaning of their own.
enum class Field : std::uint8_t {
  event,  ///< Malformed if the event is not an object at all.
  phase,
  category,
  name,
  pid,
  tid,
  start,
  duration,
  id,
  binding,
  args,
  correlation,
  external_id,
  quoted_time,  ///< Present if `ts` or `dur` is a number in quotes.
  quoted_id,
};

constexpr std::array<std::string_view, 15> field_names{
    "event", "ph", "cat",  "name",        "pid",         "tid", "ts", "dur",
    "id",    "bp", "args", "correlation", "External id", "ts",  "id"};

/// Two args are fields.
constexpr std::optional<Field> field_of_arg(std::string_view key) {
  if (key == "correlation") return Field::correlation;
  if (key == "External id" || key == "external id") return Field::external_id;
  return std::nullopt;
}

struct FieldStates {
  std::uint16_t present = 0;
  std::uint16_t malformed = 0;

  static constexpr std::uint16_t bit(Field field) {
    return static_cast<std::uint16_t>(1U << static_cast<unsigned>(field));
  }

  bool has(Field field) const { return (present & bit(field)) != 0; }
  bool is_valid(Field field) const { return has(field) && (malformed & bit(field)) == 0; }

  void mark(Field field, bool is_well_formed = true) {
    present |= bit(field);
    if (!is_well_formed) malformed |= bit(field);
  }
};

enum class JsonType : std::uint8_t { null, boolean, integer, real, string, array, object };

struct Arg {
  std::uint32_t key;
  JsonType type;
  /// A boolean, an integer, the bits of a double, or the id of a string or of a container's JSON.
  std::int64_t value;
};

/// Its text is given by number. See EventEncoder.
struct EventRecord {
  char phase = 0;
  FieldStates fields;
  std::uint32_t label = 0;
  std::uint32_t row = 0;
  std::uint32_t key_list = 0;
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  std::int64_t correlation = 0;  ///< Of a flow event, its id.
  std::int64_t external_id = 0;
  model::Place place;
};

constexpr bool is_flow_phase(char phase) { return phase == 's' || phase == 't' || phase == 'f'; }

}  // namespace tracevet::trace
