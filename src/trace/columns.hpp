#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/finding.hpp"
#include "trace/interner.hpp"
#include "util/column.hpp"
#include "util/duration.hpp"

namespace tracevet::trace {

using EventId = std::uint32_t;
using util::Nanoseconds;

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

struct FieldStates {
  std::uint16_t present = 0;
  std::uint16_t malformed = 0;

  static constexpr std::uint16_t bit(Field field) {
    return static_cast<std::uint16_t>(1U << static_cast<unsigned>(field));
  }
};

enum class JsonType : std::uint8_t { null, boolean, integer, real, string, array, object };

struct Arg {
  std::uint32_t key;
  JsonType type;
  /// A boolean, an integer, the bits of a double, or the id of a string or of a container's JSON.
  std::int64_t value;
};

/// The text that columns refer to by number.
struct Dictionaries {
  Interner labels;  ///< Category and name.
  Interner rows;    ///< Pid and tid, so that "7" and 7 are the same.
  Interner keys;
  Interner values;
  Interner key_lists;  ///< The ids of all the keys in an event's args, as bytes.
};

/// One event, on its way into the columns.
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

/// Events as the file has them, in its order.
struct Columns {
  util::Column<char> phase;
  util::Column<FieldStates> fields;
  util::Column<std::uint32_t> label;
  util::Column<std::uint32_t> row;
  util::Column<std::uint32_t> key_list;
  util::Column<Nanoseconds> start;
  util::Column<Nanoseconds> duration;
  util::Column<std::int64_t> correlation;
  util::Column<std::int64_t> external_id;
  util::Column<model::Place> place;
  util::Column<std::uint64_t> args_end;  ///< An event's args start where the last one's end.
  util::Column<Arg> args;

  std::size_t size() const { return phase.size(); }

  EventRecord operator[](EventId id) const;

  /// Its args are those added to `args` since the last event.
  void add(const EventRecord& event);
  /// `batch` was read from text that starts at `origin`.
  void append(const Columns& batch, model::Place origin);
  void clear();
};

}  // namespace tracevet::trace
