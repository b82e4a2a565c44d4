#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "check/checker.hpp"
#include "check/session/journal.hpp"
#include "suite/record.hpp"

namespace tracevet::suite {

/// Holds the traces in one scenario's folder to the rules, to their expectations, and to all that
/// the worker and the device knew.
class TraceJudge {
 public:
  TraceJudge(const check::Checker& checker, std::filesystem::path folder)
      : checker_(checker), folder_(std::move(folder)) {}

  /// Reads the trace's journal, if it has one. Throws Error if that is damaged.
  void prepare(const RecordedTrace& recorded);
  /// Throws as `Checker::check` does.
  check::Checked check(const RecordedTrace& recorded,
                       std::span<const check::Expectation> expectations) const;
  /// Makes errors of the findings that the scenario forbids, and of the warnings that it does not
  /// allow. Drops what it allows of the run's own two rules.
  void apply_allowances(const RecordedTrace& recorded, model::TraceReport& report) const;

 private:
  const check::Checker& checker_;
  std::filesystem::path folder_;
  std::map<std::string, check::Journal> journals_;
};

}  // namespace tracevet::suite
