#include "suite/out_folder.hpp"

#include <algorithm>

#include "model/document.hpp"
#include "suite/record.hpp"
#include "util/error.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void refuse(const fs::path& path) {
  throw util::Error(
      "{} is in the way, and tracevet did not write it; name another folder with --out",
      util::quote(path.native()));
}

util::File claim(const fs::path& path) {
  const fs::path results = path / OutFolder::results_name;
  if (fs::exists(results) &&
      !util::glob_matches("{\n  \"schema\": *\"facts\"*", util::read_file(results)))
    refuse(results);
  util::make_folder(path);
  util::File lock = util::File::create(path / ".tracevet-lock");
  if (!lock.try_lock()) {
    throw util::Error("another run is using {}; wait for it, or name another folder with --out",
                      util::quote(path.native()));
  }
  return lock;
}

bool is_from_a_run(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  return name == Record::file_name || util::glob_matches("worker*.log", name);
}

}  // namespace

OutFolder::OutFolder(fs::path path, Amend amend)
    : path_(std::move(path)), amend_(std::move(amend)), lock_(claim(path_)) {}

fs::path OutFolder::folder_for(const std::string& backend, const std::string& scenario) const {
  fs::path folder = path_ / backend / scenario;
  if (!fs::exists(folder)) return folder;
  if (!fs::is_directory(folder)) refuse(folder);
  if (!fs::is_empty(folder) && std::ranges::none_of(fs::directory_iterator(folder), is_from_a_run))
    refuse(folder);
  return folder;
}

void OutFolder::clear(const fs::path& folder) {
  fs::remove_all(folder);
  util::make_folder(folder);
}

void OutFolder::save(model::RunReport report) const {
  amend_(report);
  util::write_file(path_ / results_name, model::to_json_text(report));
}

void OutFolder::save_profiles(const std::string& toml) const {
  if (toml.empty()) {
    fs::remove(path_ / profiles_name);
  } else {
    util::write_file(path_ / profiles_name, toml);
  }
}

}  // namespace tracevet::suite
