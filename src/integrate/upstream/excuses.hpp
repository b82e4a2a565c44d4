#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "integrate/upstream/collection.hpp"
#include "integrate/upstream/disabled_tests.hpp"
#include "suite/known/entry.hpp"

namespace tracevet::integrate {

/// An audit runs what would be skipped, and expects it to fail.
enum class Skips : std::uint8_t { honour, audit };

/// The known failures and disabled tests that hold on one back end.
class Excuses {
 public:
  Excuses(const std::vector<suite::KnownEntry>& known, const std::vector<DisabledTest>& disabled,
          const suite::Circumstances& circumstances, const std::map<std::string, bool>& platforms,
          Skips skips);

  /// An entry that names a file, a class or a parametrised test covers all that is in it.
  std::vector<suite::KnownEntry> applicable(const Test& test) const;

  /// An error for each entry whose tests all passed, or that matches no test though its file or
  /// class was collected. `arguments` are what the collection was asked for.
  std::vector<model::Notice> audit(const Collection& collection,
                                   const std::vector<std::string>& arguments,
                                   const std::vector<model::Result>& results) const;

 private:
  struct Entry {
    suite::KnownEntry known;
    std::optional<DisabledTest> disabled;

    bool covers(const Test& test) const;
    /// Whether its test would have been collected, if it existed.
    bool is_in_reach(const Collection& collection) const;
  };

  std::vector<Entry> entries_;
};

}  // namespace tracevet::integrate
