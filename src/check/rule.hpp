#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/audit.hpp"
#include "model/check_report.hpp"
#include "util/text.hpp"

namespace tracevet::check {

struct Rank;

namespace rules {
using enum model::Severity;
}

/// What can be wrong with an event. A bad event sets off several rules of one aspect, and only the
/// first of the most severe is reported.
enum Aspect : std::uint8_t { about_times = 1, about_links = 2, about_fields = 4 };

/// One file in rules/ defines each. It has one of `check`, `review` and `check_job`.
struct Rule {
  std::string_view id;
  std::string_view summary;
  std::string_view explanation;   ///< Markdown.
  std::vector<Code> codes;        ///< In the order in which findings are shown.
  std::vector<std::string> args;  ///< The keys that it reads. Others are not kept.
  std::optional<Nanoseconds> tolerance;
  /// It finds events missing, which in a damaged file is only a consequence.
  bool needs_every_event = false;
  /// It judges a file of merged ranks whole. Other rules see each rank as a trace of its own.
  bool judges_file = false;
  int aspects = 0;
  void (*check)(const Trace& trace, Audit& audit) = nullptr;
  /// Runs after the checks, and is told how much each looked at.
  void (*review)(const Trace& trace, std::span<const model::Coverage> others,
                 Audit& audit) = nullptr;
  /// Judges the traces of one job together. Each has the audit at its own index.
  void (*check_job)(std::span<const Rank> ranks, std::span<Audit> audits) = nullptr;
};

/// In the order of the manual: the file, single events, links between events, sets of traces.
std::span<const Rule> all_rules();

}  // namespace tracevet::check
