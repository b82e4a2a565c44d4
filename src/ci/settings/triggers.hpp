#pragma once

#include <string>
#include <vector>

#include "ci/pattern.hpp"
#include "config/table.hpp"

namespace tracevet::ci {

/// The events that can start a job.
struct Triggers {
  Filter pull_request;  ///< The branches that it may be into.
  Filter merge_queue;   ///< The same.
  Filter branches;
  Filter tags;
  std::vector<std::string> schedule;
  bool manual = false;

  /// These, with the keys that an `on` table has in place of their own.
  Triggers overridden_by(const config::Table& on) const;
  /// Widens these to let through all that the others do, and perhaps more.
  void cover(const Triggers& others);
  bool empty() const;
};

/// Whether it is what `pull_request = true` stands for.
bool is_everything(const Filter& filter);

}  // namespace tracevet::ci
