#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/summary.hpp"

namespace tracevet::model {

/// What `run`, `--compare`, `integrate`, `check`, and `report` write as JSON.
using Results = std::variant<RunReport, Comparison, Integration, CheckReport, Summary>;

/// The run that the results are of, if they are of exactly one.
RunReport* single_run(Results& results);
inline RunReport run_of(Results results) { return std::move(*single_run(results)); }

/// Reads a file, or the results.json of a folder; "-" is standard input. Unknown keys are ignored,
/// and those beyond the first release's contract may be absent. If a results.json has moved with
/// its folder, the paths in it follow. Throws Error if it is no results file.
Results read_results(const std::string& path);
/// The two halves of that, for a caller who takes other formats too. A trace is refused unread.
std::string read_results_text(const std::string& path);
Results results_in(std::string_view text, const std::string& path);

/// The same for those who need a run. Merged results count as one, with the facts of their first.
RunReport read_run(const std::string& path);

/// Each results.json in or below the folder, the results that are there under another name, and
/// the JUnit files; sorted. The two runs behind a comparison are left out.
std::vector<std::string> find_results(const std::string& folder);

}  // namespace tracevet::model
