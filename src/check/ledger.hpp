#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/rule.hpp"

namespace tracevet::check {

/// By `Failure::id`: the violations behind a file's findings, as `Found` has them.
using Culprits = std::map<std::string, decltype(Found::violations)>;

/// Gathers what the rules find in one file, and tells each fault once.
class Ledger {
 public:
  /// `checked` is what the rule looked at in the trace, or in the one rank of it, that has this.
  void add(const Rule& rule, Found found, std::uint64_t checked);

  /// The most severe first. Drops what only follows from another finding's few bad events, and
  /// joins what several ranks share. `coverage` is for the whole file.
  std::vector<model::Finding> close(std::span<const model::Coverage> coverage,
                                    std::size_t most_examples);
  /// Adds those of the findings that `close` has kept.
  void add_culprits_to(Culprits& culprits) const;

 private:
  struct Entry {
    const Rule* rule;
    Found found;
    bool is_share_of_all = false;
  };

  void drop_consequences();

  std::vector<Entry> entries_;
};

}  // namespace tracevet::check
