#include "diff/fields.hpp"

#include <set>

#include <fmt/format.h>

#include "diff/steady_name.hpp"
#include "trace/args.hpp"
#include "trace/perfetto/reader.hpp"

namespace tracevet::diff {
namespace {

using trace::JsonType;

/// JSON has one type of number, and a writer may spell 1.0 as 1.
std::string_view type_name(JsonType type) {
  switch (type) {
    case JsonType::boolean: return "boolean";
    case JsonType::string: return "string";
    case JsonType::array: return "array";
    case JsonType::object: return "object";
    default: return "number";
  }
}

}  // namespace

void Fields::count(trace::Event event) {
  // Work that is too short to time has no rates, by chance.
  if (is_work(event.kind()) && event.duration() == 0) return;
  Tally& tally = tallies_[event.kind()];
  ++tally.events;
  tally.correlations += event.has(trace::Field::correlation) ? 1 : 0;
  tally.external_ids += event.has(trace::Field::external_id) ? 1 : 0;
  for (const trace::Arg& arg : args_of(trace_, event)) {
    if (arg.type != JsonType::null) ++tally.args[{trace::ArgKey{arg.key}, arg.type}];
  }
}

void Fields::add_to(Shape& shape) const {
  for (const auto& [kind, tally] : tallies_) {
    const bool is_on_device = is_work(kind);
    const std::string population =
        fmt::format("{} events", backend::kind_names.at(static_cast<std::size_t>(kind)));
    shape.populations[population] = tally.events;
    const auto add = [&](std::string_view key, JsonType type, std::uint64_t count) {
      if (count == 0) return;
      shape
          .add_share(Aspect::fields, population,
                     fmt::format("with `{}` ({})", bounded_name(key), type_name(type)), count)
          .depends_on_format = is_on_device && !trace::perfetto::keeps_arg_of_work(key);
    };
    add("correlation", JsonType::integer, tally.correlations);
    add("External id", JsonType::integer, tally.external_ids);
    for (const auto& [arg, count] : tally.args) add(name_of(trace_, arg.first), arg.second, count);
  }

  std::set<std::string_view> paths;
  for (const trace::Header::Entry& entry : trace_.header().entries()) {
    if (!trace::Header::types_of(entry.path).empty()) paths.insert(entry.path);
  }
  shape.populations["header"] = 1;
  for (const std::string_view path : paths) {
    shape.add_share(Aspect::fields, "header", fmt::format("has `{}`", path), 1).depends_on_format =
        true;
  }
}

}  // namespace tracevet::diff
