#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/timeline.hpp"

namespace tracevet::model {

enum class Severity : std::uint8_t { error, warning, note };
constexpr std::array<std::string_view, 3> severity_names{"error", "warning", "note"};

constexpr std::string_view name_of(Severity severity) {
  return severity_names.at(static_cast<std::size_t>(severity));
}

/// A position in a trace's text, after any decompression.
struct Place {
  std::uint64_t offset = 0;  ///< In bytes, from 0.
  std::uint64_t line = 1;

  bool operator==(const Place&) const = default;
};

struct Example {
  std::string text;
  std::optional<Place> place;

  bool operator==(const Example&) const = default;
};

/// A count, a time in nanoseconds, or a name.
using Parameter = std::variant<std::int64_t, std::string>;
using Parameters = std::map<std::string, Parameter>;

/// One thing that is wrong with one trace, however many events show it. Its strings may hold any
/// bytes from the trace: renderers escape them.
struct Finding {
  std::string rule;
  std::string code;         ///< Which of the rule's ways to fail. The first release stored none.
  std::string expectation;  ///< The spec that was missed, if the rule is `expectation`.
  Severity severity = Severity::error;
  std::uint64_t count = 0;  ///< Events at fault.
  Parameters parameters;    ///< "total", where there is one, is what `count` is a share of.
  std::string message;      ///< Derived from the above, for people. Nothing parses it.
  std::string impact;  ///< What follows, and which numbers can still be trusted.
  std::string path;
  std::vector<Example> examples;
  std::optional<Timeline> timeline;  ///< Of the first example.

  bool operator==(const Finding&) const = default;
};

inline std::size_t count_severity(std::span<const Finding> findings, Severity severity) {
  return std::ranges::count(findings, severity, &Finding::severity);
}

}  // namespace tracevet::model
