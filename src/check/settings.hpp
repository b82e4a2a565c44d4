#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/table.hpp"
#include "model/finding.hpp"
#include "trace/limits.hpp"
#include "util/duration.hpp"

namespace tracevet::check {

struct RuleSettings {
  std::optional<model::Severity> severity;  ///< Of its errors and warnings. Notes stay notes.
  std::optional<util::Nanoseconds> tolerance;
};

struct Settings {
  std::vector<std::string> select;  ///< Rule ids, or globs of them. Empty selects all.
  std::vector<std::string> ignore;
  bool strict = false;  ///< Warnings fail too.
  std::size_t examples = 3;
  std::map<std::string, RuleSettings, std::less<>> rules;
  trace::Limits limits;

  /// Reads the `[check]` and `[limits]` tables.
  static Settings parse(const config::Table& root);

  bool enables(std::string_view rule) const;
  bool fails(std::span<const model::Finding> findings) const;
};

/// Throws Error, with a suggestion, if one of the globs matches no rule.
void require_rules(const std::vector<std::string>& globs);

}  // namespace tracevet::check
