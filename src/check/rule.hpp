#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/audit.hpp"
#include "util/text.hpp"

namespace tracevet::check {

struct Rank;

namespace rules {
using enum model::Severity;
}

/// One file in rules/ defines each. It has either `check` or `check_job`.
struct Rule {
  std::string_view id;
  std::string_view summary;
  std::string_view explanation;   ///< Markdown.
  std::vector<Code> codes;        ///< In the order in which findings are shown.
  std::vector<std::string> args;  ///< The keys that it reads. Others are not kept.
  std::optional<Nanoseconds> tolerance;
  /// It finds events missing, which in a damaged file is only a consequence.
  bool needs_every_event = false;
  void (*check)(const Trace& trace, Audit& audit) = nullptr;
  /// Judges the traces of one job together. Each has the audit at its own index.
  void (*check_job)(std::span<const Rank> ranks, std::span<Audit> audits) = nullptr;
};

/// In the order of the manual: the file, single events, links between events, sets of traces.
std::span<const Rule> all_rules();

}  // namespace tracevet::check
