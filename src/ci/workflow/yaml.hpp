#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tracevet::ci {

/// A YAML value to be written: a mapping, unless it is made as something else. Any text comes back
/// from a parser as it went in.
class Yaml {
 public:
  Yaml() = default;

  static Yaml text(std::string_view text);
  static Yaml number(std::int64_t number);
  static Yaml boolean(bool value);
  static Yaml list(std::vector<Yaml> items);
  static Yaml texts(const std::vector<std::string>& items);
  /// A key with no value.
  static Yaml nothing();

  Yaml& add(std::string_view key, Yaml value);
  Yaml& add(std::string_view key, std::string_view value) { return add(key, text(value)); }
  /// The last entry gets an empty line above it, and this comment if there is one.
  Yaml& set_apart(std::string_view comment = "");

  std::string dump() const;

 private:
  enum class Kind : std::uint8_t { mapping, list, word, block };

  static Yaml leaf(Kind kind, std::string text);
  void write_value(std::string& out, std::size_t indent) const;
  void write_children(std::string& out, std::size_t indent) const;

  Kind kind_ = Kind::mapping;
  std::string text_;
  std::vector<Yaml> children_;
  // As an entry of a mapping:
  std::string key_;
  std::string comment_;
  bool is_apart_ = false;
};

}  // namespace tracevet::ci
