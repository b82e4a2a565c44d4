#pragma once

#include <optional>
#include <vector>

#include "suite/runner.hpp"

namespace tracevet::suite {

/// Takes tests, scenarios and pytest's alike, through their attempts to the results of a run. It
/// says which are due, and whoever runs them records each outcome.
class TestQueue {
 public:
  using Id = std::size_t;  ///< From 0, in the order of adding. Results keep that order.

  TestQueue(const RunOptions& options, model::RunReport& report)
      : options_(options), report_(report) {}

  /// `selector` is what names the test on a command line.
  Id add(const backend::Profile& backend, const std::string& name, const std::string& selector,
         std::vector<KnownEntry> known);

  /// False once it has a result, or `--fail-fast` has stopped the run.
  bool is_due(Id id) const { return !is_stopped_ && !tests_.at(id).is_settled; }
  std::size_t attempts_at(Id id) const { return tests_.at(id).attempts.size(); }
  /// What stands for an attempt, if a known failure says not to make one.
  std::optional<model::Outcome> skip(Id id) const;

  /// Settles the test, unless it needs another attempt.
  void record(Id id, model::Outcome outcome);
  /// The same for what cannot be tried again.
  void record_last(Id id, model::Outcome outcome);

  bool is_stopped() const { return is_stopped_; }
  /// Completes the report, or says why it is not complete.
  void finish();

 private:
  struct Test {
    model::Result result;  ///< Only its names.
    std::vector<KnownEntry> known;
    std::vector<model::Outcome> attempts;
    bool is_settled = false;
  };

  const RunOptions& options_;
  model::RunReport& report_;
  std::vector<Test> tests_;
  bool is_stopped_ = false;
};

}  // namespace tracevet::suite
