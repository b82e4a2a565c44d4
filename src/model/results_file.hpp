#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/summary.hpp"

namespace tracevet::model {

/// What `run` or `integrate`, `check`, and `report` write as JSON.
using Results = std::variant<RunReport, CheckReport, Summary>;

/// Reads a file, or the results.json of a folder; "-" is standard input. Unknown keys are ignored,
/// and those beyond the first release's contract may be absent. If a results.json has moved with
/// its folder, the paths in it follow. Throws Error if it is no results file.
Results read_results(const std::string& path);

/// The same for those who need a run. Merged results count as one, with the facts of their first.
RunReport read_run(const std::string& path);

/// The folder's own results.json or, if it has none, those of the folders below it; sorted.
std::vector<std::string> find_results(const std::string& folder);

}  // namespace tracevet::model
