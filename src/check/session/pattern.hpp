#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/session/value.hpp"
#include "util/duration.hpp"

namespace tracevet::check {

/// By table, a vendor's word for each of the journal's.
using Words = std::map<std::string, std::map<std::string, std::string>, std::less<>>;

/// What a Pattern is filled in from.
struct PatternSource {
  /// Nothing if there is no such field.
  std::function<std::optional<Wanted>(const std::string& name)> field;
  const Words* words = nullptr;
  util::Nanoseconds base_time = 0;
  util::Nanoseconds duration = 0;  ///< Of the event in the trace.
};

/// How a value in a trace follows from an entry of the journal: "Memcpy {direction:short}".
/// docs/device-records.md has the syntax.
class Pattern {
 public:
  Pattern() = default;
  /// Throws Error if a brace is left open.
  explicit Pattern(std::string_view text);

  /// Nothing if it names a field that the source lacks.
  std::optional<Wanted> fill(const PatternSource& source) const;

 private:
  struct Part {
    std::string before;
    std::string field;
    std::string style;
    std::int64_t addend = 0;
  };

  static std::optional<Wanted> fill(const Part& part, const PatternSource& source);

  std::vector<Part> parts_;
  std::string tail_;
  bool is_glob_ = false;
};

}  // namespace tracevet::check
