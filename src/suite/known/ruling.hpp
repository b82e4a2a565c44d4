#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "suite/known/entry.hpp"

namespace tracevet::suite {

/// Whether a warning fails a test, and so needs an excuse.
enum class Warnings : std::uint8_t { pass, fail };

/// The ways in which a result failed: "RULE: MESSAGE" for each finding that fails it, and
/// "STATUS: REASON" for what no finding tells. Empty unless it failed.
std::vector<std::string> symptoms_of(const model::Result& result, Warnings warnings);

/// What the known failures say about one test where it runs. `tries` are the results of running it
/// once or more, as they were judged.
class Ruling {
 public:
  Ruling(std::vector<KnownEntry> entries, Warnings warnings)
      : entries_(std::move(entries)), warnings_(warnings) {}

  /// The excuse, if the test is not to run.
  std::optional<model::Excuse> skip() const;
  /// A surprise gets one more try, and a failure that may be flaky two.
  bool wants_retry(std::span<const model::Result> tries) const;
  /// The result to report, with its final status. It is a try that failed, if any did.
  model::Result settle(std::span<const model::Result> tries,
                       std::vector<model::Notice>& notices) const;

  /// The symptoms that no entry excuses.
  std::vector<std::string> unexcused(const model::Result& result) const;

 private:
  const KnownEntry* find(Action action) const;
  const KnownEntry* excuser_of(const model::Result& result) const;
  bool is_allowed_to_flake(const model::Result& result) const;
  void report_unused(const model::Result& result, std::vector<model::Notice>& notices) const;
  model::Result settle_pass(model::Result result, std::vector<model::Notice>& notices) const;

  std::vector<KnownEntry> entries_;  ///< The user's come first.
  Warnings warnings_;
};

}  // namespace tracevet::suite
