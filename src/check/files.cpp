#include "check/files.hpp"

#include <array>
#include <filesystem>
#include <mutex>
#include <set>

#include "trace/failure.hpp"
#include "trace/input/input.hpp"
#include "util/file.hpp"
#include "util/parallel.hpp"
#include "util/regex.hpp"

namespace tracevet::check {
namespace {

namespace fs = std::filesystem;

struct Task {
  std::string path;
  std::string folder;  ///< The one that the user named, if it was found there.
  std::uintmax_t size = 0;
  std::optional<Checked> checked;
  std::string refusal;
  bool is_no_trace = false;
};

/// Hidden entries are left out. A link to a folder is followed, unless it leads back.
void add_files_in(const fs::path& folder, std::set<fs::path>& entered,
                  std::vector<std::string>& files) {
  if (!entered.insert(fs::canonical(folder)).second) return;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  // So that a folder is listed under its own name, rather than a link's.
  std::ranges::sort(entries, {}, [](const auto& one) { return std::pair(one.is_symlink(), one); });
  for (const fs::directory_entry& entry : entries) {
    std::error_code dangling;
    if (entry.path().filename().native().starts_with('.')) continue;
    if (entry.is_directory(dangling)) {
      add_files_in(entry, entered, files);
    } else if (entry.is_regular_file(dangling) || !entry.exists(dangling)) {
      files.push_back(entry.path());
    }
  }
}

std::vector<std::string> files_in(const fs::path& folder) {
  std::set<fs::path> entered;
  for (fs::path above = fs::canonical(folder); above.has_relative_path();)
    entered.insert(above = above.parent_path());
  std::vector<std::string> files;
  add_files_in(folder, entered, files);
  std::ranges::sort(files);
  return files;
}

/// The same for the traces of all ranks and steps.
std::string without_digits(std::string path) {
  std::erase_if(path, [](char character) { return character >= '0' && character <= '9'; });
  return path;
}

/// By its name it is a trace, or JSON of some kind, and by its first byte it is no JSON at all.
bool is_destroyed(const std::string& path) {
  static const util::Regex trace_name(
      R"(\.(pt\.trace\.json|pftrace)(\.(gz|zst|xz|bz2|lz4|zip))?$)");
  static const util::Regex json_name(R"(\.json(\.(gz|zst|xz|bz2|lz4|zip))?$)");
  static const util::Regex json_start(R"(^\s*([-{\["/#0-9tfn]|$))");
  if (trace_name.is_found_in(path)) return true;
  if (!json_name.is_found_in(path)) return false;
  try {
    trace::Input input(trace::open_file(path));
    util::release_input(path);
    std::array<char, 256> start{};
    return !json_start.is_found_in({start.data(), input.read(start)});
  } catch (const util::Error&) {
    return true;
  }
}

class BatchRun {
 public:
  BatchRun(const Checker& checker, const Batch& batch) : checker_(checker), batch_(batch) {}

  model::CheckReport run() {
    for (const std::string& path : batch_.paths) add(path);

    // Small files get a thread each. A large one gets them all, so that only one is in memory.
    constexpr std::uintmax_t large = 8 << 20;
    std::vector<Task*> small;
    for (Task& task : tasks_) {
      if (task.size < large && tasks_.size() > 1) {
        small.push_back(&task);
      } else {
        check(task, batch_.threads);
      }
    }
    util::parallel_for(small.size(), batch_.threads,
                       [&](std::size_t index) { check(*small[index], 1); });

    pass_over_other_files();
    report_.strict = checker_.settings().strict;
    gather("");
    for (const std::string& folder : folders_) gather(folder);
    return std::move(report_);
  }

 private:
  void add(const std::string& path) {
    std::error_code ignored;
    if (path == "-" || !fs::is_directory(path, ignored)) return add_file(path, "");
    try {
      const std::size_t before = tasks_.size();
      const std::vector<std::string> files = files_in(path);
      for (const std::string& file : files) add_file(file, path);
      if (files.empty() || tasks_.size() > before) folders_.push_back(path);
    } catch (const fs::filesystem_error& error) {
      report_.refusals.push_back({path, fmt::format("cannot read the folder {}: {}",
                                                    util::quote(path), error.code().message())});
    }
  }

  void add_file(const std::string& path, const std::string& folder) {
    std::error_code unknown;
    const fs::path identity = fs::weakly_canonical(path, unknown);
    if (!seen_.insert(unknown ? fs::path(path) : identity).second) return;
    tasks_.push_back({.path = path, .folder = folder, .size = fs::file_size(path, unknown)});
  }

  void check(Task& task, unsigned threads) {
    const auto on_read = [&](std::uint64_t done, std::uint64_t total) {
      if (!batch_.on_progress) return;
      const std::scoped_lock lock(progress_mutex_);
      batch_.on_progress([&] {
        const std::string part = total == 0 ? fmt::format("{} MB", done / 1'000'000)
                                            : fmt::format("{}%", 100 * done / total);
        return fmt::format("[{}/{}] {} of {}", &task - tasks_.data() + 1, tasks_.size(), part,
                           task.path);
      });
    };
    try {
      std::error_code unknown;
      task.is_no_trace = !fs::exists(task.path, unknown);
      if (!task.folder.empty() && task.size == 0 &&
          !util::any_matches({"*.json*", "*.pftrace*"}, fs::path(task.path).filename().native())) {
        util::hold_as_input(task.path);
        throw trace::NotATrace("it is empty");
      }
      task.checked = checker_.check(trace::open_file(task.path, on_read), task.path,
                                    batch_.expectations, {.threads = threads});
    } catch (const trace::NotATrace&) {
      task.is_no_trace = true;
      task.refusal = trace::explain_failure(task.path);
    } catch (...) {
      task.refusal = trace::explain_failure(task.path);
    }
  }

  /// A folder may hold other things, but not what is left of a trace.
  void pass_over_other_files() {
    std::set<std::string> trace_names;
    for (const Task& task : tasks_) {
      if (task.checked) trace_names.insert(without_digits(task.path));
    }
    for (Task& task : tasks_) {
      if (!task.is_no_trace || task.checked || task.folder.empty()) continue;
      if (trace_names.contains(without_digits(task.path)) || is_destroyed(task.path)) {
        task.refusal = fmt::format(
            "{} is named like a trace, but cannot be read as one; export, fetch or unpack it "
            "again, or "
            "move it away",
            util::quote(task.path));
      } else {
        task.refusal.clear();
        util::release_input(task.path);  // It may be this command's last report.
      }
    }
  }

  void gather(const std::string& folder) {
    std::vector<Checked> set;
    const std::size_t refusals = report_.refusals.size();
    for (Task& task : tasks_) {
      if (task.folder != folder) continue;
      if (task.checked) set.push_back(std::move(*task.checked));
      if (!task.refusal.empty()) report_.refusals.push_back({task.path, task.refusal});
    }
    if (!folder.empty() && set.empty() && report_.refusals.size() == refusals) {
      report_.refusals.push_back(
          {folder,
           fmt::format("there is no trace in {}; name the folder that the profiler wrote to",
                       util::quote(folder))});
    }
    // Files of one rank that are named together are versions of a trace, rather than a job.
    std::set<std::int64_t> ranks;
    for (const Checked& trace : set) {
      if (trace.rank) ranks.insert(trace.rank->number);
    }
    if (!folder.empty() || ranks.size() > 1) checker_.check_as_set(set);
    for (Checked& trace : set) report_.traces.push_back(std::move(trace.report));
  }

  const Checker& checker_;
  const Batch& batch_;
  std::vector<Task> tasks_;
  std::vector<std::string> folders_;
  std::set<fs::path> seen_;
  std::mutex progress_mutex_;
  model::CheckReport report_;
};

}  // namespace

model::CheckReport check_files(const Checker& checker, const Batch& batch) {
  return BatchRun(checker, batch).run();
}

}  // namespace tracevet::check
