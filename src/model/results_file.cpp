#include "model/results_file.hpp"

#include <array>
#include <filesystem>

#include "model/results_json.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::model {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view results_name = "results.json";

/// A trace may be gigabytes, so it is told by its first block.
std::string read_unless_trace(const std::string& path) {
  const util::File file = util::File::open(path);
  std::array<char, 65536> block{};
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
    follow(result.folder);
    for (TraceReport& trace : result.traces) {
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

void add_results_below(const fs::path& folder, std::vector<std::string>& found) {
  if (const fs::path own = folder / results_name; fs::exists(own)) {
    found.push_back(own);
    return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && !entry.is_symlink() &&
        !entry.path().filename().native().starts_with('.'))
      add_results_below(entry.path(), found);
  }
}

}  // namespace

Results read_results(const std::string& path) {
  const fs::path file = file_of(path);
  const std::string text = read_unless_trace(file);
  Results results;
  try {
    results = parse_results(text);
  } catch (const util::Error& error) {
    throw util::Error("cannot read results from {}: {}", util::quote(file.native()), error.what());
  }
  // A copy under another name may lie beside the traces of a later run.
  if (auto* run = std::get_if<RunReport>(&results);
      run != nullptr && file.filename() == results_name)
    follow_move(*run, file.has_parent_path() ? file.parent_path() : ".");
  return results;
}

RunReport read_run(const std::string& path) {
  Results results = read_results(path);
  if (auto* run = std::get_if<RunReport>(&results)) return std::move(*run);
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
    add_results_below(folder, found);
  } catch (const fs::filesystem_error& error) {
    throw util::Error("cannot read the folder {}: {}", util::quote(error.path1().native()),
                      error.code().message());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace tracevet::model
