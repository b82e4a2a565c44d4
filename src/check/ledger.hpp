#pragma once

#include <vector>

#include "check/rule.hpp"

namespace tracevet::check {

/// Gathers what the rules find in one file, and tells each fault once.
class Ledger {
 public:
  /// `checked` is what the rule looked at in the trace, or in the one rank of it, that has this.
  void add(const Rule& rule, Found found, std::uint64_t checked);

  /// The most severe first. Drops what only follows from another finding's few bad events, and
  /// joins what several ranks share. `coverage` is for the whole file.
  std::vector<model::Finding> close(std::span<const model::Coverage> coverage,
                                    std::size_t most_examples);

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
