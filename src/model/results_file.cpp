#include "model/results_file.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "model/results_json.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::model {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view results_name = "results.json";
constexpr std::size_t block_size = 65536;

/// A trace may be gigabytes, so it is told by its first block.
std::string read_unless_trace(const std::string& path) {
  const util::File file = util::File::open(path);
  std::array<char, block_size> block{};
  std::string text(block.data(), file.read(block));
  if (text.find("\"traceEvents\"") != std::string::npos || text.starts_with("\x1f\x8b") ||
      text.starts_with("\x28\xb5\x2f\xfd")) {
    throw util::Error(
        "{} is a trace or an archive, not a results file; `tracevet check --format json` makes one "
        "of a trace",
        util::quote(path));
  }
  while (const std::size_t count = file.read(block)) text.append(block.data(), count);
  return text;
}

/// CI moves a run's folder from one machine to another, under a new name.
void follow_move(RunReport& run, const fs::path& to) {
  const auto follow = [&](std::string& path) {
    const fs::path inside = fs::path(path).lexically_relative(run.folder);
    if (path.empty() || inside.empty() || *inside.begin() == "..") return;
    path = (to / inside).lexically_normal();
  };
  for (Result& result : run.results) {
    follow(result.outcome.folder);
    for (TraceReport& trace : result.outcome.traces) {
      follow(trace.path);
      for (Finding& finding : trace.findings) follow(finding.path);
    }
  }
  run.folder = to;
}

fs::path file_of(const std::string& path) {
  std::error_code unknown;
  if (!fs::is_directory(path, unknown)) return path;
  if (!fs::exists(fs::path(path) / results_name, unknown)) {
    throw util::Error("{} has no {}; name a folder that `tracevet run --out` wrote",
                      util::quote(path), results_name);
  }
  return fs::path(path) / results_name;
}

/// Without the zeros of UTF-16, or those that a crash left.
std::string start_of_file(const fs::path& file) {
  std::string start(block_size, '\0');
  std::ifstream(file).read(start.data(), block_size);
  std::erase(start, '\0');
  return start;
}

/// One that a crash emptied or zeroed may have been results. Beside a results.json, a run under
/// another name is a copy of it.
bool may_hold_results(const fs::path& file, bool is_beside_a_run) {
  static const util::Regex results(R"-("(traces|sources)"\s*:\s*\[)-");
  static const util::Regex run(R"-("planned"\s*:\s*\[)-");
  const std::string start = start_of_file(file);
  if (start.empty()) return true;
  if (start.find("\"schema\"") == std::string::npos ||
      start.find("\"traceEvents\"") != std::string::npos)
    return false;
  return run.is_found_in(start) ? !is_beside_a_run : results.is_found_in(start);
}

/// So may one that ends before it shows what kind of XML it is.
bool may_be_junit(const fs::path& file) {
  static const util::Regex element(R"(<[A-Za-z_][\w:.-]*[\s/>])");
  const std::string start = start_of_file(file);
  return start.find("<testsuite") != std::string::npos || !element.is_found_in(start);
}

void add_results_below(const fs::path& folder, std::set<fs::path>& visited,
                       std::vector<std::string>& found) {
  if (!visited.insert(fs::canonical(folder)).second) return;
  const bool has_run = fs::exists(fs::symlink_status(folder / results_name));
  const bool is_of_a_scenario =
      fs::exists(folder / "record.json") || fs::exists(folder / "worker.log");
  if (has_run) found.push_back(folder / results_name);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == results_name) continue;
    if (entry.is_directory()) {
      if (!has_run || (name != "candidate" && name != "stock"))
        add_results_below(entry.path(), visited, found);
    } else if (entry.is_regular_file() && !is_of_a_scenario) {
      if ((name.ends_with(".json") && may_hold_results(entry.path(), has_run)) ||
          (name.ends_with(".xml") && may_be_junit(entry.path())))
        found.push_back(entry.path());
    }
  }
}

}  // namespace

RunReport* single_run(Results& results) {
  if (auto* comparison = std::get_if<Comparison>(&results)) return &comparison->changes;
  if (auto* integration = std::get_if<Integration>(&results)) return &integration->run;
  return std::get_if<RunReport>(&results);
}

Results read_results(const std::string& path) { return results_in(read_results_text(path), path); }

std::string read_results_text(const std::string& path) { return read_unless_trace(file_of(path)); }

Results results_in(std::string_view text, const std::string& path) {
  const fs::path file = file_of(path);
  Results results;
  try {
    results = parse_results(text);
  } catch (const util::Error& error) {
    throw util::Error("cannot read results from {}: {}", util::quote(file.native()), error.what());
  }
  // A copy under another name may lie beside the traces of a later run.
  if (RunReport* run = single_run(results); run != nullptr && file.filename() == results_name)
    follow_move(*run, file.has_parent_path() ? file.parent_path() : ".");
  return results;
}

RunReport read_run(const std::string& path) {
  Results results = read_results(path);
  if (RunReport* run = single_run(results)) return std::move(*run);
  auto* merged = std::get_if<Summary>(&results);
  if (merged == nullptr) {
    throw util::Error("{} is of `tracevet check`; name the results of a run", util::quote(path));
  }
  const Source first = merged->sources.empty() ? Source() : merged->sources.front();
  return {.facts = first.facts,
          .complete = merged->missing.empty(),
          .results = std::move(merged->results),
          .fault = first.fault,
          .notices = std::move(merged->notices)};
}

std::vector<std::string> find_results(const std::string& folder) {
  std::vector<std::string> found;
  try {
    std::set<fs::path> visited;
    add_results_below(folder, visited, found);
  } catch (const fs::filesystem_error& error) {
    throw util::Error("cannot read the folder {}: {}", util::quote(error.path1().native()),
                      error.code().message());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace tracevet::model
