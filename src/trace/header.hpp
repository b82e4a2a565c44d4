#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/record.hpp"

namespace tracevet::trace {

/// The keys that stand beside `traceEvents`. Some tools put secrets there, so a value is kept only
/// if tracevet knows its key.
class Header {
 public:
  struct Entry {
    std::string path;  ///< Such as "distributedInfo.rank" or "deviceProperties[].name".
    JsonType type;
    std::string text;  ///< Empty for an unknown key, an array or an object.
  };

  /// Both are strict JSON.
  void add(std::string_view key, std::string_view value);

  const std::vector<Entry>& entries() const { return entries_; }
  bool has(std::string_view path) const { return find(path) != nullptr; }
  std::optional<std::int64_t> integer(std::string_view path) const;
  /// Several, if the path goes through an array.
  std::vector<std::string_view> texts(std::string_view path) const;

  /// The types that a known path may have. Empty for any other.
  static std::vector<JsonType> types_of(std::string_view path);

 private:
  const Entry* find(std::string_view path) const;

  std::vector<Entry> entries_;
};

}  // namespace tracevet::trace
