#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/error.hpp"

namespace tracevet::config {

/// A table of a TOML document. An absent key reads as empty; a value of the wrong type throws an
/// Error that shows the file, the line and a caret.
class Table {
 public:
  /// The empty table.
  Table() = default;

  static Table parse(std::string text, std::string file_name);
  static Table load(const std::filesystem::path& path);

  enum class Type : std::uint8_t { absent, boolean, integer, string, list, table, other };

  bool has(std::string_view key) const;
  /// For a key that may be written in several ways.
  Type type_of(std::string_view key) const;
  /// Sorted.
  std::vector<std::string> keys() const;
  std::vector<std::string> keys_as_written() const;
  /// The line of the key's value or, if that is a list, of its item.
  std::size_t line_of(std::string_view key, std::size_t item = 0) const;

  std::optional<std::string> string(std::string_view key) const;
  std::optional<std::int64_t> integer(std::string_view key) const;
  std::optional<bool> boolean(std::string_view key) const;
  std::vector<std::string> strings(std::string_view key) const;
  /// A string, an integer or a date, or a list of those, each as text.
  std::vector<std::string> texts(std::string_view key) const;
  Table table(std::string_view key) const;
  std::vector<Table> tables(std::string_view key) const;

  /// A document that has this table's keys at its top. Comments are lost.
  std::string to_toml() const;

  /// Fails on any other key, suggesting the nearest of these.
  void allow_only(std::span<const std::string_view> allowed) const;
  void allow_only(std::initializer_list<std::string_view> allowed) const {
    allow_only(std::span(allowed));
  }

  /// Points at the key's value, or at this table if the key is absent.
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;
  /// Points at one item of the key's list.
  [[noreturn]] void fail(std::string_view key, std::size_t item, std::string_view problem) const;
  /// Points at the key itself, which must be there.
  [[noreturn]] void fail_at_key(std::string_view key, std::string_view problem) const;

  /// Returns `convert()`, locating at `key` any Error that it throws.
  template <typename Convert>
  auto located(std::string_view key, Convert convert) const {
    try {
      return convert();
    } catch (const util::Error& error) {
      fail(key, error.what());
    }
  }

 private:
  struct Node;
  explicit Table(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  template <typename Value>
  std::optional<Value> scalar(std::string_view key, std::string_view type) const;

  std::shared_ptr<const Node> node_;
};

}  // namespace tracevet::config
