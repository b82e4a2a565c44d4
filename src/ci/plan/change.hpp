#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ci/plan/event.hpp"
#include "model/run_report.hpp"

namespace tracevet::ci {

/// An event, and what it did to the repository.
struct Change {
  Event event;
  std::optional<std::vector<std::string>> files;  ///< Absent if unknown, or of no concern.
  std::string span;                               ///< "since 1a2b3c4", or empty.
  std::string full_run;  ///< Why the commits call for one; empty if they do not.
  std::vector<model::Notice> notices;
};

/// Takes the files from `list_file` if one is named, and from git otherwise. What git cannot tell
/// is no error: it makes a full run.
Change find_change(Event event, const std::string& list_file, std::int64_t full_run_every);

}  // namespace tracevet::ci
