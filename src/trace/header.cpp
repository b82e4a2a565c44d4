#include "trace/header.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "trace/json/cursor.hpp"
#include "trace/repair.hpp"
#include "util/text.hpp"

namespace tracevet::trace {
namespace {

using enum JsonType;

void flatten(JsonCursor& cursor, const std::string& path, JsonCursor::Value& value,
             std::vector<Header::Entry>& entries) {
  const bool is_known = !Header::types_of(path).empty();
  if (is_known && JsonCursor::is_object(value)) {
    entries.push_back({.path = path, .type = object});
    cursor.for_each_member(value, [&](std::string_view key, JsonCursor::Value& inner) {
      flatten(cursor, fmt::format("{}.{}", path, key), inner, entries);
    });
  } else if (is_known && JsonCursor::is_array(value)) {
    entries.push_back({.path = path, .type = array});
    for (JsonCursor::Value inner : value.get_array()) flatten(cursor, path + "[]", inner, entries);
  } else {
    const JsonValue content = cursor.read(value, 0);
    const bool is_nested = path.find('.') != std::string::npos || path.ends_with("[]");
    if (is_known || !is_nested) {
      entries.push_back({path, content.type, std::string(is_known ? content.text : "")});
    }
  }
}

}  // namespace

std::vector<JsonType> Header::types_of(std::string_view path) {
  static const std::map<std::string_view, std::vector<JsonType>> known{
      {"schemaVersion", {JsonType::integer}},
      {"traceEvents", {array}},
      {"traceName", {string}},
      {"trace_id", {string}},
      {loss_key, {string}},
      {"host_name", {string}},
      {"displayTimeUnit", {string}},
      {"baseTimeNanoseconds", {JsonType::integer}},
      {"record_shapes", {JsonType::integer, boolean}},
      {"with_stack", {JsonType::integer, boolean}},
      {"with_modules", {JsonType::integer, boolean}},
      {"with_flops", {JsonType::integer, boolean}},
      {"profile_memory", {JsonType::integer, boolean}},
      {"deviceProperties", {array}},
      {"deviceProperties[]", {object}},
      {"deviceProperties[].id", {JsonType::integer}},
      {"deviceProperties[].computeMajor", {JsonType::integer}},
      {"deviceProperties[].name", {string}},
      {"distributedInfo", {object}},
      {"distributedInfo.backend", {string}},
      {"distributedInfo.rank", {JsonType::integer}},
      {"distributedInfo.world_size", {JsonType::integer}},
      {"distributedInfo.pg_count", {JsonType::integer}},
      {"distributedInfo.pg_config", {array, object}},
      {"distributedInfo.nccl_version", {string}},
  };
  const auto found = known.find(path);
  return found == known.end() ? std::vector<JsonType>() : found->second;
}

void Header::add(std::string_view key, std::string_view value) {
  const simdjson::padded_string json(fmt::format("{{{}:{}}}", key, value));
  simdjson::ondemand::parser parser;
  JsonCursor cursor(parser, json);
  JsonCursor::Value root = cursor.root();
  cursor.for_each_member(root, [&](std::string_view name, JsonCursor::Value& content) {
    flatten(cursor, std::string(name), content, entries_);
  });
}

const Header::Entry* Header::find(std::string_view path) const {
  const auto found = std::ranges::find(entries_, path, &Entry::path);
  return found == entries_.end() ? nullptr : &*found;
}

std::optional<std::int64_t> Header::integer(std::string_view path) const {
  const Entry* entry = find(path);
  return entry == nullptr ? std::nullopt : util::parse_integer(entry->text);
}

std::vector<std::string_view> Header::texts(std::string_view path) const {
  std::vector<std::string_view> found;
  for (const Entry& entry : entries_) {
    if (entry.path == path) found.emplace_back(entry.text);
  }
  return found;
}

}  // namespace tracevet::trace
