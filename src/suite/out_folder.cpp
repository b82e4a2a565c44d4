#include "suite/out_folder.hpp"

#include <nlohmann/json.hpp>

#include "model/document.hpp"
#include "model/results_json.hpp"
#include "suite/record.hpp"
#include "util/error.hpp"
#include "util/glob.hpp"
#include "util/masked_formats.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view profiles_mark = "# Written by tracevet. The next run replaces it.\n";

[[noreturn]] void refuse(const fs::path& path) {
  throw util::Error(
      "{} is in the way, and tracevet did not write it; name another folder with --out",
      util::quote(path.native()));
}

bool holds(const fs::path& file, std::string_view glob) {
  return fs::is_regular_file(file) && util::glob_matches(glob, util::read_own_file(file));
}

/// The first release marked no profiles, and left the lock empty.
void adopt_profiles(const fs::path& folder, const util::File& lock) {
  const fs::path profiles = folder / OutFolder::profiles_name;
  if (fs::exists(fs::symlink_status(profiles)) &&
      !holds(profiles, std::string(profiles_mark) + '*')) {
    if (lock.size() > 0 || !fs::exists(folder / OutFolder::results_name)) refuse(profiles);
    util::write_file(profiles, std::string(profiles_mark) + util::read_own_file(profiles));
  }
  if (lock.size() == 0) lock.write("One run at a time locks this file.\n");
}

util::File lock_folder(const fs::path& path) {
  const fs::path results = path / OutFolder::results_name;
  if (fs::exists(fs::symlink_status(results)) && !holds(results, "{\n  \"schema\": *\"facts\"*"))
    refuse(results);
  util::make_folder(path);
  util::File lock = util::File::append_to(path / ".tracevet-lock");
  if (!lock.try_lock()) {
    throw util::Error("another run is using {}; wait for it, or name another folder with --out",
                      util::quote(path.native()));
  }
  adopt_profiles(path, lock);
  return lock;
}

bool is_from_a_run(const fs::path& file) {
  static const util::Regex log(R"(^worker(-rank\d+|-\d+)?\.log$)");
  static const util::Regex usual_trace(R"(^trace([-.]rank\d+)?\.json(\.gz)?(\.tmp)?$)");
  const std::string name = file.filename();
  const fs::path folder = file.parent_path();
  const fs::path record = folder / Record::file_name;
  if (log.is_found_in(name)) return true;
  if (!holds(record, "{\n  \"schema\": *\"scenario\"*")) {
    // The run was killed, if it came here at all.
    return usual_trace.is_found_in(name) &&
           (fs::exists(folder / "worker.log") || fs::exists(folder / "worker-rank0.log"));
  }
  const std::string text = util::read_own_file(record);
  const auto quoted =
      nlohmann::json(name).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  if (file == record || text.find("\"file\": " + quoted) != std::string::npos) return true;
  // A record lists no traces of a worker that crashed or hung, but it was written after them.
  return util::glob_matches("*.json*", name) && util::Heartbeat::saw_last_change(record, file);
}

}  // namespace

OutFolder::OutFolder(fs::path path) : path_(std::move(path)), lock_(lock_folder(path_)) {}

fs::path OutFolder::folder_for(const std::string& backend, const std::string& scenario) const {
  const util::OwnedFolder folder(path_ / backend / scenario, is_from_a_run);
  if (fs::exists(folder.path()) && !fs::is_directory(folder.path())) refuse(folder.path());
  if (folder.is_foreign()) refuse(folder.path());
  folder.require_no_edits();
  for (const fs::path& file : folder.strangers()) {
    if (file == folder.path() / Record::file_name) refuse(file);
  }
  return folder.path();
}

OutFolder::Claim OutFolder::claim(const fs::path& folder) {
  const util::OwnedFolder owned(folder, is_from_a_run);
  owned.clear();
  return std::make_unique<util::OwnedFolder::Claim>(owned);
}

void OutFolder::save(const model::Results& results) const {
  util::write_verbatim(path_ / results_name,
                       util::mask_json(model::to_json_text(model::as_document(results))));
}

void OutFolder::note_failure(const fs::path& path, std::string_view reason) {
  try {
    if (!fs::exists(path / results_name)) return;
    const OutFolder out(path);
    model::Results results = model::parse_results(util::read_own_file(path / results_name));
    model::RunReport* run = model::single_run(results);
    if (run == nullptr) return;
    run->notices.push_back({model::Severity::error,
                            fmt::format("the last run in this folder stopped: {}",
                                        reason.substr(0, reason.find('\n'))),
                            true});
    out.save(results);
  } catch (const std::exception&) {
    return;  // The results are a stranger's, or those of a run that is still going.
  }
}

void OutFolder::save_profiles(const std::string& toml) const {
  if (toml.empty()) {
    util::remove_file(path_ / profiles_name);
  } else {
    util::write_file(path_ / profiles_name, std::string(profiles_mark) + toml);
  }
}

}  // namespace tracevet::suite
