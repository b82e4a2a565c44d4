// Puts JUnit files beside tracevet's own results.

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "model/junit_file.hpp"
#include "util/text.hpp"

namespace tracevet::model {
namespace {

namespace fs = std::filesystem;

fs::path parent_folder(const std::string& file) {
  return fs::absolute(file).lexically_normal().parent_path();
}

/// Tells what one of tracevet's JUnit files repeats of the results that it was made from.
class Originals {
 public:
  explicit Originals(std::span<const Part> parts) {
    for (const Part& part : parts) {
      const fs::path folder = parent_folder(part.path);
      folders_.insert(folder);
      for (const Result& result : part.summary.results) {
        verdicts_.emplace(result.backend, result.scenario, result.fails());
        places_.emplace(result.backend, result.scenario, folder);
      }
      for (const PlannedCase& planned : part.planned)
        places_.emplace(planned.backend, planned.scenario, folder);
    }
  }

  /// Takes the repeated cases out, and says whether the whole file was a copy.
  bool remove_repeats(JUnitFile& file) const {
    const fs::path folder = parent_folder(file.path);
    // Results overrule an older report beside them, but hide no failure of a run elsewhere.
    const std::size_t repeats = std::erase_if(file.results, [&](const Result& it) {
      return verdicts_.contains({it.backend, it.scenario, it.fails()}) ||
             places_.contains({it.backend, it.scenario, folder});
    });
    // Build steps and notices are written as cases too. A comparison may have no others.
    const auto is_test = [](const Result& it) {
      return it.backend != "steps" && it.backend != "report";
    };
    if (folders_.empty() || std::ranges::any_of(file.results, is_test)) return false;
    return repeats > 0 || folders_.contains(folder) ||
           std::ranges::none_of(file.results, &Result::fails);
  }

 private:
  std::set<fs::path> folders_;
  std::set<std::tuple<std::string, std::string, bool>> verdicts_;
  std::set<std::tuple<std::string, std::string, fs::path>> places_;
};

/// "junit" for a lone folder. Of several, each is named by what sets its path apart, so that
/// results/cpu/out and results/cuda/out are "junit cpu" and "junit cuda".
std::map<fs::path, std::string> name_columns(std::span<const JUnitFile> files) {
  std::map<fs::path, std::vector<std::string>> paths;
  for (const JUnitFile& file : files) {
    const fs::path folder = parent_folder(file.path);
    if (!file.is_own) paths[folder].assign(folder.begin(), folder.end());
  }
  const auto all_agree = [&](auto part_of) {
    return !paths.empty() && std::ranges::all_of(paths, [&](const auto& entry) {
      return !entry.second.empty() && part_of(entry.second) == part_of(paths.begin()->second);
    });
  };
  while (all_agree([](const auto& parts) { return parts.front(); })) {
    for (auto& [folder, parts] : paths) parts.erase(parts.begin());
  }
  while (all_agree([](const auto& parts) { return parts.back(); })) {
    for (auto& [folder, parts] : paths) parts.pop_back();
  }
  std::map<fs::path, std::string> columns;
  for (const auto& [folder, parts] : paths)
    columns[folder] = parts.empty() ? "junit" : "junit " + util::join(parts, "/");
  return columns;
}

Part part_in_column(JUnitFile file, const std::string& column) {
  Summary summary{.sources = {{.path = file.path, .is_junit = true}},
                  .results = std::move(file.results)};
  for (Result& result : summary.results) {
    if (result.backend.empty()) result.backend = column;
  }
  const auto was_tested = [](const Result& result) { return result.outcome.was_tested(); };
  if (!file.damage.empty()) {
    summary.missing.push_back({.reason = file.damage});
  } else if (summary.results.empty()) {
    summary.missing.push_back({.reason = file.path + " holds no test", .untested = true});
  } else if (std::ranges::none_of(summary.results, was_tested)) {
    summary.notices.push_back(
        {Severity::error,
         fmt::format("nothing was tested in {}, as all its tests were skipped", file.path), true});
  }
  return {file.path, std::move(summary)};
}

}  // namespace

std::vector<Part> parts_of(std::vector<JUnitFile> files, std::span<const Part> others) {
  const Originals originals(others);
  const std::map<fs::path, std::string> columns = name_columns(files);
  std::vector<Part> parts;
  for (JUnitFile& file : files) {
    if (file.is_own && originals.remove_repeats(file)) continue;
    const std::string column = file.is_own ? "junit" : columns.at(parent_folder(file.path));
    parts.push_back(part_in_column(std::move(file), column));
  }
  return parts;
}

}  // namespace tracevet::model
