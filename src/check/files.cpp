#include "check/files.hpp"

#include <filesystem>
#include <mutex>

#include "trace/failure.hpp"
#include "util/parallel.hpp"

namespace tracevet::check {
namespace {

namespace fs = std::filesystem;

struct Task {
  std::string path;
  std::string folder;  ///< The one that the user named, if it was found there.
  std::uintmax_t size = 0;
  std::optional<Checked> checked;
  std::string refusal;
};

/// Hidden entries, and empty files that do not claim to be JSON, are left out.
std::vector<std::string> files_in(const fs::path& folder) {
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() &&
               (entry->file_size() > 0 || name.find(".json") != std::string::npos)) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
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
      task.checked = checker_.check(trace::open_file(task.path, on_read), task.path,
                                    batch_.expectations, {.threads = threads});
    } catch (const trace::NotATrace&) {
      if (task.folder.empty()) task.refusal = trace::explain_failure(task.path);
    } catch (...) {
      task.refusal = trace::explain_failure(task.path);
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
