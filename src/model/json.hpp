#pragma once

// A type has a JSON form if there is a `fields` for it, which names each key once:
//
//   void fields(auto& json, Is<Arrow> auto& it) { json("from", it.from)("to", it.to); }
//
// nlohmann::json finds the `to_json` and `from_json` below, and they pass a writer or a reader.

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <string_view>
#include <variant>

#include <nlohmann/json.hpp>

#include "util/duration.hpp"
#include "util/suggest.hpp"

/// Written as whichever alternative it holds, and read as a number or as text.
template <typename First, typename Second>
struct nlohmann::adl_serializer<std::variant<First, Second>> {
  static void to_json(ordered_json& json, const std::variant<First, Second>& value) {
    std::visit([&](const auto& held) { json = held; }, value);
  }
  static void from_json(const ordered_json& json, std::variant<First, Second>& value) {
    if (json.is_number()) {
      value = json.get<First>();
    } else {
      value = json.get<Second>();
    }
  }
};

namespace tracevet::model {

using Json = nlohmann::ordered_json;

/// Discarded if it is not JSON. Copying a value recurses, so nothing is kept that is deeper than
/// any document of ours.
inline Json parse_json(std::string_view text) {
  constexpr int deepest = 16;
  const auto is_kept = [](int depth, auto, const Json&) { return depth < deepest; };
  return Json::parse(text, is_kept, /*allow_exceptions=*/false);
}

template <typename Actual, typename Type>
concept Is = std::same_as<std::remove_const_t<Actual>, Type>;

template <std::size_t size>
using Names = std::array<std::string_view, size>;

struct JsonWriter {
  Json& object;

  JsonWriter& operator()(const char* key, const auto& value) {
    object[key] = value;
    return *this;
  }
  template <typename Value>
  JsonWriter& operator()(const char* key, const std::optional<Value>& value) {
    return (*this)(key, value ? Json(*value) : Json());
  }
  template <std::size_t size>
  JsonWriter& operator()(const char* key, auto value, const Names<size>& names) {
    return (*this)(key, names.at(static_cast<std::size_t>(value)));
  }
  JsonWriter& required(const char* key, const auto& value) { return (*this)(key, value); }
  JsonWriter& time(const char* key, std::int64_t value) { return (*this)(key, value); }
  /// Left out, rather than null, where there is none.
  JsonWriter& if_any(const char* key, const auto& value) {
    return value ? (*this)(key, value) : *this;
  }
  /// The keys of `part` stand among the others, if there is one.
  void flatten(const char* /*sign*/, const auto& part) {
    if (part) fields(*this, *part);
  }
};

/// A key that is absent or null leaves its member as it is. Throws Error that names a bad key.
struct JsonReader {
  const Json& object;

  bool has(const char* key) const { return object.contains(key) && !object.at(key).is_null(); }

  JsonReader& operator()(const char* key, auto& value) {
    try {
      if (has(key)) object.at(key).get_to(value);
    } catch (const Json::type_error&) {
      throw util::Error("a \"{}\" has the wrong type", key);
    }
    return *this;
  }
  template <typename Value>
  JsonReader& operator()(const char* key, std::optional<Value>& value) {
    return has(key) ? (*this)(key, value.emplace()) : *this;
  }
  template <typename Enum, std::size_t size>
  JsonReader& operator()(const char* key, Enum& value, const Names<size>& names) {
    std::string name;
    required(key, name);
    value = util::parse_enum<Enum>(names, key, name);
    return *this;
  }
  JsonReader& required(const char* key, auto& value) {
    if (!has(key)) throw util::Error("a \"{}\" is missing", key);
    return (*this)(key, value);
  }
  JsonReader& time(const char* key, util::Nanoseconds& value) {
    (*this)(key, value);
    value = std::clamp(value, -util::longest_time, util::longest_time);
    return *this;
  }
  JsonReader& if_any(const char* key, auto& value) { return (*this)(key, value); }
  void flatten(const char* sign, auto& part) {
    if (has(sign)) fields(*this, part.emplace());
  }
};

template <typename Value>
concept HasFields = requires(JsonWriter& writer, const Value& value) { fields(writer, value); };

void to_json(Json& json, const HasFields auto& value) {
  JsonWriter writer{json = Json::object()};
  fields(writer, value);
}

/// Then calls the type's `after_reading`, if it has one, to validate it or to fill in for an older
/// release.
void from_json(const Json& json, HasFields auto& value) {
  static_cast<void>(json.get_ref<const Json::object_t&>());  // Throws unless it is an object.
  JsonReader reader{json};
  fields(reader, value);
  if constexpr (requires { after_reading(reader, value); }) after_reading(reader, value);
}

}  // namespace tracevet::model
