#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/failure.hpp"
#include "model/timeline.hpp"

namespace tracevet::model {

enum class Severity : std::uint8_t { error, warning, note };
constexpr std::array<std::string_view, 3> severity_names{"error", "warning", "note"};

constexpr std::string_view name_of(Severity severity) {
  return severity_names.at(static_cast<std::size_t>(severity));
}

/// A position in a trace's file, after any decompression.
struct Place {
  std::uint64_t offset = 0;  ///< In bytes, from 0.
  std::uint64_t line = 1;    ///< 0 in a binary format.

  bool has_line() const { return line != 0; }
  bool operator==(const Place&) const = default;
};

struct Example {
  std::string text;
  std::optional<Place> place;

  bool operator==(const Example&) const = default;
};

/// One thing that is wrong with one trace, however many events show it. Its strings may hold any
/// bytes from the trace: renderers escape them.
struct Finding : Failure {
  Severity severity = Severity::error;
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
