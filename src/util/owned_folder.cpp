#include "util/owned_folder.hpp"

#include <algorithm>
#include <sstream>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/glob.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::util {

namespace fs = std::filesystem;

namespace {

constexpr const char* list_name = ".tracevet-files";
/// It is there during a claim, and after one that a kill ended.
constexpr const char* heartbeat_name = ".tracevet-writing";

/// Names and fingerprints in turn, each ending in a zero byte.
std::map<std::string, std::string> read_list(const fs::path& file) {
  std::map<std::string, std::string> files;
  std::istringstream stream(read_own_file(file));
  for (std::string name; std::getline(stream, name, '\0');) std::getline(stream, files[name], '\0');
  return files;
}

}  // namespace

OwnedFolder::OwnedFolder(fs::path path, Guess guess, std::string names)
    : path_(std::move(path)), guess_(std::move(guess)), names_(std::move(names)) {}

bool OwnedFolder::has_list() const {
  return fs::is_regular_file(fs::symlink_status(path_ / list_name));
}

bool OwnedFolder::is_foreign() const {
  if (has_list()) return false;
  const Files all = files();
  return !all.empty() &&
         std::ranges::all_of(all, [](const auto& file) { return file.second.empty(); });
}

std::vector<std::string> OwnedFolder::present() const {
  std::vector<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_, absent)) {
    if ((entry.is_symlink() || entry.is_regular_file()) &&
        !entry.path().filename().native().starts_with(".tracevet-"))
      names.push_back(entry.path().lexically_relative(path_));
  }
  return names;
}

bool OwnedFolder::was_written_before_a_kill(const fs::path& file) const {
  // A log is written to until the very last moment, which may be after the last beat.
  const fs::path heartbeat = path_ / heartbeat_name;
  return Heartbeat::saw_last_change(heartbeat, file) ||
         (Heartbeat::saw_last_change(heartbeat, file, std::chrono::seconds(2)) && guess_(file));
}

OwnedFolder::Files OwnedFolder::files() const {
  const bool is_listed = has_list();
  const Files listed = is_listed ? read_list(path_ / list_name) : Files();
  Files files;
  for (const std::string& name : present()) {
    const auto entry = listed.find(name);
    std::string& print = files[name] = entry == listed.end() ? "" : entry->second;
    if ((entry != listed.end() && print.empty()) || !glob_matches(names_, name)) continue;
    if (is_listed ? was_written_before_a_kill(path_ / name) : guess_(path_ / name))
      print = fingerprint(path_ / name);
  }
  return files;
}

void OwnedFolder::save(const Files& files) const {
  std::string text;
  for (const auto& [name, print] : files) text += fmt::format("{1}{0}{2}{0}", '\0', name, print);
  make_folder(path_);
  write_verbatim(path_ / list_name, text);
  remove_file(path_ / heartbeat_name);
}

std::vector<fs::path> OwnedFolder::strangers() const {
  std::vector<fs::path> found;
  for (const auto& [name, print] : files()) {
    if (print.empty()) found.push_back(path_ / name);
  }
  return found;
}

void OwnedFolder::require_no_edits() const {
  for (const auto& [name, print] : files()) {
    if (print.empty() || print == fingerprint(path_ / name)) continue;
    throw Error("{} is in the way, and has changed since tracevet wrote it; rename or delete it",
                quote((path_ / name).native()));
  }
}

void OwnedFolder::clear() const {
  require_no_edits();
  Files all = files();
  save(all);  // If this process dies halfway, a guess may no longer work.
  for (const auto& [name, print] : all) {
    if (print.empty()) continue;
    // And each folder that this leaves empty.
    for (fs::path part = name; !part.empty() && remove_file(path_ / part);)
      part = part.parent_path();
  }
  std::erase_if(all, [](const auto& file) { return !file.second.empty(); });
  save(all);
}

OwnedFolder::Claim::Claim(OwnedFolder folder)
    : folder_(std::move(folder)), before_(folder_.files()) {
  for (auto& [name, print] : before_) {
    // One that was edited is the user's now.
    if (!print.empty() && print != fingerprint(folder_.path_ / name)) print.clear();
  }
  folder_.save(before_);
  heartbeat_.emplace(folder_.path_ / heartbeat_name);
}

OwnedFolder::Claim::~Claim() {
  try {
    Files after;
    for (const std::string& name : folder_.present()) {
      const auto known = before_.find(name);
      const bool was_stranger = known != before_.end() && known->second.empty();
      if (!was_stranger && glob_matches(folder_.names_, name)) {
        after[name] = fingerprint(folder_.path_ / name);
      } else {
        after[name] = known == before_.end() ? "" : known->second;
      }
    }
    heartbeat_.reset();
    folder_.save(after);
  } catch (const std::exception&) {
    return;  // The heartbeat tells the next run, as it does after a kill.
  }
}

}  // namespace tracevet::util
