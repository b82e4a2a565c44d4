#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/expect/expectation.hpp"
#include "check/ledger.hpp"
#include "check/rank.hpp"
#include "check/rule.hpp"
#include "check/settings.hpp"
#include "model/check_report.hpp"

namespace tracevet::check {

/// What is left of a trace once it has been checked.
struct Checked {
  model::TraceReport report;
  std::optional<Rank> rank;
};

/// Applies the rules that the settings enable. Safe to share between threads.
class Checker {
 public:
  /// The registry must outlive it.
  Checker(const backend::Registry& registry, Settings settings);

  const Settings& settings() const { return settings_; }

  /// The limits in `options` give way to the settings'. Throws as `read_contents` does.
  Checked check(std::unique_ptr<trace::Source> file, const std::string& path,
                std::span<const Expectation> expectations, trace::ReadOptions options) const;

  /// The two halves of that, for a caller that has its own use for the trace. It can ask for more
  /// args in `options`, and for the events behind each finding.
  std::unique_ptr<Trace> read(std::unique_ptr<trace::Source> file,
                              std::span<const Expectation> expectations,
                              trace::ReadOptions options) const;
  Checked check(const Trace& trace, const std::string& path,
                std::span<const Expectation> expectations, unsigned threads,
                Culprits* culprits = nullptr) const;

  /// Applies the rules for jobs to those of the traces that belong to one.
  void check_as_set(std::span<Checked> traces) const;

 private:
  util::Globs wanted_args(std::span<const Expectation> expectations) const;
  Audit audit_for(const Rule& rule) const;
  /// `which` chooses among the rules for one trace. Any `rank` is read beside them.
  template <typename Which>
  void apply(const Trace& trace, const Which& which, unsigned threads, Ledger& ledger,
             model::TraceReport& report, std::optional<Rank>* rank = nullptr) const;
  void apply_to_ranks(const Trace& file, unsigned threads, Ledger& ledger,
                      model::TraceReport& report) const;
  void record(const Rule& rule, Audit& audit, Ledger& ledger, model::TraceReport& report,
              const Trace* trace = nullptr) const;

  const backend::Registry& registry_;
  Settings settings_;
  std::vector<const Rule*> rules_;
};

}  // namespace tracevet::check
