#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/checker.hpp"
#include "reduce/draft.hpp"

namespace tracevet::reduce {

/// What checking one trace found.
struct Findings {
  std::string backend;
  std::uint64_t events = 0;
  std::vector<model::Finding> chosen;  ///< What the user's own `check` shows.
  std::vector<model::Finding> all;     ///< What every rule does.
  check::Culprits culprits;
};

/// Checks a trace twice: as the user chose to, and with every rule.
class DoubleChecker {
 public:
  DoubleChecker(const backend::Registry& registry, const check::Settings& chosen,
                std::vector<check::Expectation> expectations);

  const trace::Limits& limits() const { return every_rule_.settings().limits; }
  std::unique_ptr<trace::Trace> read(std::unique_ptr<trace::Source> file,
                                     trace::ReadOptions options) const;
  Findings check(const trace::Trace& trace, unsigned threads) const;

 private:
  check::Checker chosen_;
  check::Checker every_rule_;
  std::vector<check::Expectation> expectations_;
};

/// The failure that a draft must keep.
struct Target {
  model::Finding finding;
  std::optional<std::uint64_t> culprit;  ///< The offset of an event that must stay at fault.
  model::Parameters parameters;          ///< Those of the finding that must stay as they are.
};

/// Says whether a draft still has the failure, and no flaw. A flaw is a finding that the original
/// lacks, or one that blames an event which the original did not: cutting made it.
class Oracle {
 public:
  enum class Care : std::uint8_t { errors, warnings };

  struct Verdict {
    std::optional<model::Finding> finding;  ///< The failure, as the draft has it.
    std::string backend;
    std::uint64_t events = 0;
    std::set<std::string> errors;    ///< Flaws that the output must not have,
    std::set<std::string> warnings;  ///< and those that it is better without.
  };

  Oracle(const DoubleChecker& checker, const Findings& original, Target target);

  /// Forgets the drafts so far, and says whether this one has the failure.
  bool start_from(const Draft& draft);
  /// Whether it has the failure, and no flaw that the last accepted draft was free of.
  bool accepts(const Draft& draft, Care care = Care::warnings);
  /// On the last draft that was accepted.
  const Verdict& verdict() const { return verdict_; }

  /// Whether the original has no error or warning about the event at this offset.
  bool is_healthy(std::uint64_t origin) const;
  /// The work done so far, as bytes of trace.
  std::uint64_t effort() const { return effort_; }

 private:
  Verdict judge(const Draft& draft);
  bool is_target(const model::Finding& finding, const std::set<std::uint64_t>& blamed) const;
  bool is_flaw(const model::Finding& finding, const std::set<std::uint64_t>& blamed) const;

  const DoubleChecker& checker_;
  Target target_;
  std::string backend_;
  std::map<std::string, model::Severity> severities_;         ///< The original's, by failure.
  std::map<std::string, std::vector<std::uint64_t>> blamed_;  ///< The same, each sorted.
  Verdict verdict_;
  std::uint64_t effort_ = 0;
};

}  // namespace tracevet::reduce
