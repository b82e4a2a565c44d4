#include "trace/event_parser.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include "trace/json/cursor.hpp"
#include "trace/text_id.hpp"
#include "util/text.hpp"

namespace tracevet::trace {
namespace {

static_assert(EventParser::padding >= simdjson::SIMDJSON_PADDING);

/// Ids and addresses are unsigned, and keep their 64 bits.
std::optional<std::int64_t> parse_id(std::string_view text, int base = 10) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || stop != text.end()) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - value : value);
}

std::optional<std::int64_t> id_in(const JsonValue& value) {
  const bool is_plain = value.plain.size > 0 && value.plain.decimals == 0;
  return is_plain ? static_cast<std::int64_t>(value.plain.digits) : parse_id(value.text);
}

std::int64_t flow_id_in(const JsonValue& value) {
  const std::string_view text = value.text;
  const auto number = text.starts_with("0x") ? parse_id(text.substr(2), 16) : id_in(value);
  return number ? *number : text_id(text);
}

/// Times are in microseconds.
std::optional<Nanoseconds> time_in(const JsonValue& value) {
  constexpr std::array<std::uint64_t, 4> scales{1000, 100, 10, 1};
  const auto& [digits, decimals, size] = value.plain;
  std::uint64_t time = 0;
  const bool is_simple = size > 0 && decimals < scales.size() &&
                         !__builtin_mul_overflow(digits, scales.at(decimals), &time);
  if (is_simple) return static_cast<Nanoseconds>(std::min<std::uint64_t>(time, util::longest_time));
  return util::parse_scaled(value.text, 3);
}

std::optional<Field> field_named(std::string_view key) {
  switch (key.size()) {
    case 2:
      if (key == "ph") return Field::phase;
      if (key == "ts") return Field::start;
      if (key == "id") return Field::id;
      if (key == "bp") return Field::binding;
      break;
    case 3:
      if (key == "cat") return Field::category;
      if (key == "pid") return Field::pid;
      if (key == "tid") return Field::tid;
      if (key == "dur") return Field::duration;
      break;
    case 4:
      if (key == "name") return Field::name;
      if (key == "args") return Field::args;
      break;
    default: break;
  }
  return std::nullopt;
}

enum class ArgUse : std::uint8_t { undecided, keep, ignore };

struct Draft : EventRecord {
  TextPair category_and_name;
  TextPair pid_and_tid;
  std::int64_t flow_id = 0;

  void mark(Field field, bool is_well_formed) {
    fields.present |= FieldStates::bit(field);
    if (!is_well_formed) fields.malformed |= FieldStates::bit(field);
  }
};

}  // namespace

class EventParser::Walker {
 public:
  Walker(Dictionaries& dictionaries, const util::Globs& wanted_args)
      : labels_(dictionaries.labels),
        rows_(dictionaries.rows),
        keys_(dictionaries.keys),
        values_(dictionaries.values),
        key_lists_(dictionaries.key_lists),
        wanted_args_(wanted_args) {}

  // Inlining all of it lets simdjson's cursor stay in registers.
  [[gnu::flatten]] bool read_array(std::string_view json) {
    batch.clear();
    newlines = 0;
    const char* counted = json.data();
    JsonCursor cursor(parser_, json);
    for (JsonCursor::Value event : cursor.root().get_array()) {
      const char* position = JsonCursor::position(event);
      newlines += count_newlines({std::exchange(counted, position), position});
      read_event(cursor, event,
                 {.offset = static_cast<std::uint64_t>(position - json.data()) - lead,
                  .line = newlines + 1});
    }
    newlines += count_newlines({counted, json.data() + json.size()});
    return cursor.is_finished();
  }

  Columns batch;
  std::uint64_t newlines = 0;

 private:
  void read_event(JsonCursor& cursor, JsonCursor::Value& event, model::Place place) {
    Draft draft;
    draft.place = place;
    key_list_.clear();
    draft.mark(Field::event, JsonCursor::is_object(event));
    if (JsonCursor::is_object(event)) {
      cursor.for_each_member(event, [&](std::string_view key, JsonCursor::Value& value) {
        const std::optional<Field> field = field_named(key);
        if (field == Field::args && JsonCursor::is_object(value)) {
          draft.mark(Field::args, true);
          cursor.for_each_member(value, [&](std::string_view name, JsonCursor::Value& arg) {
            take_arg(draft, name, cursor.read(arg, 2));
          });
        } else if (const JsonValue content = cursor.read(value, 1); field) {
          draft.mark(*field, take_field(draft, *field, content));
        }
      });
    } else {
      cursor.read(event, 0);
    }
    const bool is_flow = draft.phase == 's' || draft.phase == 't' || draft.phase == 'f';
    if (is_flow) draft.correlation = draft.flow_id;
    draft.label = labels_.id_of(draft.category_and_name);
    draft.row = rows_.id_of(draft.pid_and_tid);
    if (!key_list_.empty()) {
      const std::string_view bytes(reinterpret_cast<const char*>(key_list_.data()),
                                   key_list_.size() * sizeof(std::uint32_t));
      draft.key_list = key_lists_.id_of({{}, bytes});
    }
    batch.add(draft);
  }

  /// Returns whether the value has the right type.
  static bool take_field(Draft& draft, Field field, const JsonValue& value) {
    const bool is_string = value.type == JsonType::string;
    const bool is_id = is_string || value.type == JsonType::integer;
    switch (field) {
      case Field::phase:
        draft.phase = is_string && value.text.size() == 1 ? value.text.front() : '\0';
        return draft.phase != 0;
      case Field::category: draft.category_and_name.first = value.text; return is_string;
      case Field::name: draft.category_and_name.second = value.text; return is_string;
      case Field::pid: draft.pid_and_tid.first = value.text; return is_id;
      case Field::tid: draft.pid_and_tid.second = value.text; return is_id;
      case Field::start: return take_time(draft, draft.start, value);
      case Field::duration: return take_time(draft, draft.duration, value);
      case Field::id:
        draft.flow_id = flow_id_in(value);
        if (is_string) draft.mark(Field::quoted_id, true);
        return is_id;
      case Field::binding: return value.text == "e";
      default: return value.type == JsonType::null;
    }
  }

  static bool take_time(Draft& draft, Nanoseconds& time, const JsonValue& value) {
    const auto parsed = time_in(value);
    time = parsed.value_or(0);
    if (parsed && value.type == JsonType::string) draft.mark(Field::quoted_time, true);
    return parsed.has_value();
  }

  void take_arg(Draft& draft, std::string_view name, const JsonValue& value) {
    const auto take_id = [&](Field field, std::int64_t& id) {
      id = id_in(value).value_or(0);
      draft.mark(field, value.type == JsonType::integer);
    };
    if (name == "correlation") return take_id(Field::correlation, draft.correlation);
    if (name == "External id" || name == "external id") {
      return take_id(Field::external_id, draft.external_id);
    }

    const std::uint32_t key = keys_.id_of({{}, name});
    key_list_.push_back(key);
    if (key >= arg_uses_.size()) arg_uses_.resize(key + 1);
    if (arg_uses_[key] == ArgUse::undecided) {
      arg_uses_[key] = util::any_matches(wanted_args_, name) ? ArgUse::keep : ArgUse::ignore;
    }
    if (arg_uses_[key] == ArgUse::keep) batch.args.push_back(encode(key, value));
  }

  Arg encode(std::uint32_t key, const JsonValue& value) {
    if (value.type == JsonType::boolean) return {key, value.type, value.text == "true" ? 1 : 0};
    if (value.type == JsonType::integer) {
      if (const auto integer = id_in(value)) return {key, value.type, *integer};
    }
    if (value.type == JsonType::integer || value.type == JsonType::real) {
      const double real = util::parse_real(value.text).value_or(0);
      return {key, JsonType::real, std::bit_cast<std::int64_t>(real)};
    }
    return {key, value.type, values_.id_of({{}, value.text})};
  }

  simdjson::ondemand::parser parser_;
  InternerCache labels_;
  InternerCache rows_;
  InternerCache keys_;
  InternerCache values_;
  InternerCache key_lists_;
  std::vector<std::uint32_t> key_list_;  ///< Of the event in hand.
  const util::Globs& wanted_args_;
  std::vector<ArgUse> arg_uses_;  ///< By key.
};

EventParser::EventParser(Dictionaries& dictionaries, const util::Globs& wanted_args)
    : walker_(std::make_unique<Walker>(dictionaries, wanted_args)) {}

EventParser::~EventParser() = default;

bool EventParser::parse(std::span<char> text) {
  // For a moment, the run of events is made an array.
  char* const array = text.data() - lead;
  *array = '[';
  text.back() = ']';
  std::fill_n(text.data() + text.size(), padding, ' ');
  bool is_strict = false;
  try {
    is_strict = walker_->read_array({array, lead + text.size()});
  } catch (const simdjson::simdjson_error&) {  // NOLINT(bugprone-empty-catch): the answer is no.
  }
  text.back() = ',';
  return is_strict;
}

const Columns& EventParser::batch() const { return walker_->batch; }

std::uint64_t EventParser::newlines() const { return walker_->newlines; }

}  // namespace tracevet::trace
