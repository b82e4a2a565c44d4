#include "trace/json/strict_parser.hpp"

#include <optional>

#include "trace/json/cursor.hpp"
#include "trace/json/event_parser.hpp"

namespace tracevet::trace {
namespace {

static_assert(EventParser::padding >= simdjson::SIMDJSON_PADDING);

std::optional<Field> field_named(std::string_view key) {
  for (const Field field :
       {Field::phase, Field::category, Field::name, Field::pid, Field::tid, Field::start,
        Field::duration, Field::args, Field::id, Field::binding}) {
    if (key == field_names.at(static_cast<std::size_t>(field))) return field;
  }
  return std::nullopt;
}

/// The phase, the category and the binding point are part of the skeleton, as is a row's name.
GapUse use_of(Field field, JsonType type) {
  switch (field) {
    case Field::name: return GapUse::name;
    case Field::pid: return type == JsonType::integer ? GapUse::pid : GapUse::none;
    case Field::tid: return type == JsonType::integer ? GapUse::tid : GapUse::none;
    case Field::start: return GapUse::start;
    case Field::duration: return GapUse::duration;
    case Field::id: return GapUse::flow_id;
    case Field::correlation: return GapUse::correlation;
    case Field::external_id: return GapUse::external_id;
    default: return GapUse::none;
  }
}

}  // namespace

class StrictParser::Walker {
 public:
  explicit Walker(EventEncoder& encoder) : encoder_(encoder) {}

  const ParsedEvent* read(std::string_view json) {
    JsonCursor cursor(parser_, json);
    std::size_t count = 0;
    for (JsonCursor::Value event : cursor.root().get_array()) {
      read_event(cursor, event);
      ++count;
    }
    return count == 1 && cursor.is_finished() ? &event_ : nullptr;
  }

 private:
  /// The parts of the event in hand that are not numbers yet.
  struct Draft {
    TextPair category_and_name;
    TextPair pid_and_tid;
    std::int64_t flow_id = 0;
    bool repeats_field = false;
  };

  void read_event(JsonCursor& cursor, JsonCursor::Value& event) {
    draft_ = {};
    record_ = {};
    keys_.clear();
    event_.kept.clear();
    event_.gaps.clear();
    record_.fields.mark(Field::event, JsonCursor::is_object(event));
    if (JsonCursor::is_object(event)) {
      cursor.for_each_member(event, [&](std::string_view key, JsonCursor::Value& value) {
        read_member(cursor, key, value);
      });
    } else {
      cursor.read(event, 0);
    }
    if (is_flow_phase(record_.phase)) record_.correlation = draft_.flow_id;
    record_.label = encoder_.label(draft_.category_and_name.first, draft_.category_and_name.second);
    record_.row = encoder_.row(draft_.pid_and_tid.first, draft_.pid_and_tid.second);
    record_.key_list = encoder_.key_list(keys_);
    settle_gaps();
  }

  void read_member(JsonCursor& cursor, std::string_view key, JsonCursor::Value& value) {
    const std::optional<Field> field = field_named(key);
    if (field == Field::args && JsonCursor::is_object(value)) {
      record_.fields.mark(Field::args);
      cursor.for_each_member(value, [&](std::string_view name, JsonCursor::Value& arg) {
        const char* first = JsonCursor::position(arg);
        take_arg(name, first, cursor.read(arg, 2));
      });
      return;
    }
    const char* first = JsonCursor::position(value);
    const JsonValue content = cursor.read(value, 1);
    if (field) return take_field(*field, first, content);
    event_.gaps.push_back({first, GapUse::skipped});
  }

  void take_arg(std::string_view name, const char* first, const JsonValue& value) {
    if (const auto field = field_of_arg(name)) return take_field(*field, first, value);
    const std::uint32_t key = keys_.emplace_back(encoder_.key(name));
    if (!encoder_.is_wanted(key)) return event_.gaps.push_back({first, GapUse::skipped});
    event_.kept.push_back(arg_in(value, key, encoder_));
    event_.gaps.push_back({first, GapUse::kept, event_.kept.back().type});
  }

  void take_field(Field field, const char* first, const JsonValue& value) {
    draft_.repeats_field |= record_.fields.has(field);
    record_.fields.mark(field, store(field, value));
    const GapUse use = use_of(field, value.type);
    const bool is_number_of_time =
        (use == GapUse::start || use == GapUse::duration) && value.type != JsonType::string;
    if (use != GapUse::none)
      event_.gaps.push_back({first, use, is_number_of_time ? JsonType::real : value.type});
  }

  /// Returns whether the value has the right type.
  bool store(Field field, const JsonValue& value) {
    const bool is_string = value.type == JsonType::string;
    const bool is_integer = value.type == JsonType::integer;
    switch (field) {
      case Field::phase:
        record_.phase = is_string && value.text.size() == 1 ? value.text.front() : '\0';
        return record_.phase != 0;
      case Field::category: draft_.category_and_name.first = value.text; return is_string;
      case Field::name: draft_.category_and_name.second = value.text; return is_string;
      case Field::pid: draft_.pid_and_tid.first = value.text; return is_string || is_integer;
      case Field::tid: draft_.pid_and_tid.second = value.text; return is_string || is_integer;
      case Field::start: return store_time(record_.start, value);
      case Field::duration: return store_time(record_.duration, value);
      case Field::id:
        draft_.flow_id = flow_id_in(value);
        if (is_string) record_.fields.mark(Field::quoted_id);
        return is_string || is_integer;
      case Field::binding: return value.text == "e";
      case Field::correlation: record_.correlation = id_in(value).value_or(0); return is_integer;
      case Field::external_id: record_.external_id = id_in(value).value_or(0); return is_integer;
      default: return value.type == JsonType::null;
    }
  }

  bool store_time(Nanoseconds& time, const JsonValue& value) {
    const auto parsed = time_in(value);
    time = parsed.value_or(0);
    if (parsed && value.type == JsonType::string) record_.fields.mark(Field::quoted_time);
    return parsed.has_value();
  }

  /// Some gaps depend on the phase, which may come after them.
  void settle_gaps() {
    const bool is_malformed = (record_.fields.malformed & ~FieldStates::bit(Field::binding)) != 0;
    if (is_malformed || draft_.repeats_field) event_.gaps.clear();
    const bool is_flow = is_flow_phase(record_.phase);
    for (Gap& gap : event_.gaps) {
      if (gap.use == (is_flow ? GapUse::correlation : GapUse::flow_id)) gap.use = GapUse::typed;
    }
    // All flows of a category have one name.
    if (is_flow && draft_.category_and_name.first == draft_.category_and_name.second)
      std::erase_if(event_.gaps, [](const Gap& gap) { return gap.use == GapUse::name; });
  }

  EventEncoder& encoder_;
  simdjson::ondemand::parser parser_;
  ParsedEvent event_;
  EventRecord& record_ = event_.record;
  Draft draft_;
  std::vector<std::uint32_t> keys_;
};

StrictParser::StrictParser(EventEncoder& encoder) : walker_(std::make_unique<Walker>(encoder)) {}

StrictParser::~StrictParser() = default;

const ParsedEvent* StrictParser::parse(std::string_view json) {
  try {
    return walker_->read(json);
  } catch (const simdjson::simdjson_error&) {
    return nullptr;
  }
}

}  // namespace tracevet::trace
