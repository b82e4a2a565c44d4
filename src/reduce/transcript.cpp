#include "reduce/transcript.hpp"

#include <cmath>

#include "trace/args.hpp"
#include "util/microseconds.hpp"
#include "util/text.hpp"

namespace tracevet::reduce {
namespace {

using trace::Field;

std::string row_id(std::string_view text) {
  const auto number = util::parse_integer(text);
  return number && std::to_string(*number) == text ? std::string(text) : json_string(text);
}

std::string arg_json(trace::ArgValue value) {
  using enum trace::JsonType;
  if (value.is(null)) return "null";
  const bool is_text = value.is(string) || !std::isfinite(value.number().value_or(0));
  return is_text ? json_string(value.text()) : value.text();
}

std::vector<Member> args_in(const trace::Trace& trace, trace::Event event) {
  std::vector<Member> args;
  if (event.has(Field::external_id))
    args.push_back({"External id", std::to_string(event.external_id())});
  if (event.has(Field::correlation))
    args.push_back({"correlation", std::to_string(event.correlation())});
  for (const trace::Arg& arg : args_of(trace, event)) {
    args.push_back(
        {std::string(name_of(trace, trace::ArgKey{arg.key})), arg_json(value_of(trace, arg))});
  }
  // In JSON their lack would be a fault.
  for (const std::string& key : trace.contents().omitted_args) {
    if (event.kind() == trace::Kind::kernel && !event.arg(key)) args.push_back({key, "null"});
  }
  return args;
}

std::string event_json(const trace::Trace& trace, trace::Event event) {
  std::vector<Member> members;
  const auto add = [&](Field field, std::string json) {
    const std::string_view key = trace::field_names.at(static_cast<std::size_t>(field));
    if (event.has(field)) members.push_back({std::string(key), std::move(json)});
  };
  add(Field::phase, json_string(std::string(1, event.phase())));
  add(Field::category, json_string(event.label().category));
  add(Field::name, json_string(event.name()));
  add(Field::pid, row_id(event.row().pid));
  add(Field::tid, row_id(event.row().tid));
  add(Field::start, util::as_microseconds(event.start()));
  add(Field::duration, util::as_microseconds(event.duration()));
  // Viewers read numbers as doubles.
  const auto id = static_cast<std::uint64_t>(event.correlation());
  add(Field::id, id >> 53U == 0 ? std::to_string(id) : fmt::format(R"("{:#x}")", id));
  add(Field::binding, R"("e")");
  if (const std::vector<Member> args = args_in(trace, event); !args.empty() || event.phase() == 'C')
    members.push_back({"args", object_of(args)});
  return object_of(members);
}

}  // namespace

Excerpt transcribe(const trace::Trace& trace, std::span<const trace::EventId> ids) {
  Excerpt excerpt;
  if (const auto base = trace.header().integer("baseTimeNanoseconds"))
    excerpt.header.push_back({"baseTimeNanoseconds", std::to_string(*base)});
  for (const trace::EventId id : ids) excerpt.events[id] = event_json(trace, trace[id]);
  return excerpt;
}

}  // namespace tracevet::reduce
