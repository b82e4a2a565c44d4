#include "integrate/source/build_record.hpp"

#include "integrate/digest.hpp"
#include "model/json.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;
using model::from_json;  // NOLINT(misc-unused-using-decls): the library looks it up.
using model::Json;
using model::to_json;  // NOLINT(misc-unused-using-decls): the library looks it up.

void fields(auto& json, model::Is<BuildRecord> auto& it) {
  json.required("backend", it.backend).required("host_commit", it.host_commit);
  json.required("candidate", it.candidate).required("inputs", it.inputs);
  json.required("product", it.product);
}

namespace {

/// Not hidden, since GitHub leaves hidden files out of an artifact.
constexpr const char* record_name = "tracevet-build.json";

void write(const fs::path& folder, const Json& json) {
  util::make_folder(folder);
  util::write_verbatim(folder / record_name, json.dump(2) + '\n');
}

}  // namespace

void BuildRecord::save(const fs::path& folder) const {
  Json json{{"schema", 1}, {"finished", true}};
  json.update(Json(*this));
  write(folder, json);
}

void BuildRecord::revoke(const fs::path& folder) {
  write(folder, {{"schema", 1}, {"finished", false}});
}

std::optional<BuildRecord> BuildRecord::load(const fs::path& folder) {
  const fs::path path = folder / record_name;
  if (!fs::exists(path)) return std::nullopt;
  try {
    const Json json = Json::parse(util::read_own_file(path));
    if (json.at("schema") != 1) throw util::Error("its schema is not 1");
    if (json.at("finished") != true) return std::nullopt;
    auto record = json.get<BuildRecord>();
    // It came from another machine, and git will be given it.
    if (!util::Regex("^[0-9a-f]{40,64}$").is_found_in(record.host_commit))
      throw util::Error("it names no commit");
    return record;
  } catch (const std::exception& error) {
    throw util::Error("{} is damaged: {}; build again, with --rebuild", util::quote(path.native()),
                      util::printable(error.what()));
  }
}

util::OwnedFolder artifacts_folder(const fs::path& folder) {
  const fs::path record = folder / record_name;
  // The record names what the build left, and was written after all of it.
  const bool is_as_built =
      fs::is_regular_file(record) &&
      util::read_own_file(record).find(digest_artifacts(folder)) != std::string::npos;
  return {folder, [=](const fs::path& file) {
            return file != record &&
                   (is_as_built || util::Heartbeat::saw_last_change(record, file));
          }};
}

void require_own_artifacts(const fs::path& folder) {
  const util::OwnedFolder artifacts = artifacts_folder(folder);
  artifacts.require_no_edits();
  // It could not stay, since an install command might take it for the build's.
  for (const fs::path& file : artifacts.strangers()) {
    if (file == folder / record_name) continue;
    throw util::Error(
        "{} is in the way, and tracevet did not write it; move it, or name another folder with "
        "--artifacts",
        util::quote(file.native()));
  }
}

void clear_artifacts(const fs::path& folder) {
  require_own_artifacts(folder);
  artifacts_folder(folder).clear();
  BuildRecord::revoke(folder);
}

std::string digest_artifacts(const fs::path& folder) {
  Listing listing;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (entry.is_regular_file() && entry.path().filename() != record_name &&
        !entry.path().filename().native().starts_with(".tracevet-"))
      listing[entry.path().lexically_relative(folder)] = std::to_string(entry.file_size());
  }
  return digest_listing(listing);
}

}  // namespace tracevet::integrate
