#include "suite/record.hpp"

#include <nlohmann/json.hpp>

#include "util/file.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

namespace fs = std::filesystem;

namespace {

/// The folder may be a stranger's, and must not lead to a pipe or to this machine's own files.
bool is_plain_file(const fs::path& path) {
  std::error_code unknown;
  return fs::is_regular_file(fs::symlink_status(path, unknown));
}

/// Whoever sent the folder may have compressed its traces.
std::string find_trace(const fs::path& folder, const std::string& file, bool written) {
  if (file.find('/') != std::string::npos)
    throw util::Error("{} is outside its folder", util::quote(file));
  for (const char* suffix : {"", ".gz", ".zst"}) {
    if (is_plain_file(folder / (file + suffix))) return file + suffix;
  }
  if (written || fs::exists(folder / file))
    throw util::Error("its trace {} is missing", util::quote(file));
  return file;
}

}  // namespace

void Record::save(const fs::path& folder) const {
  using Json = nlohmann::ordered_json;
  Json json{{"schema", 1},
            {"backend", backend},
            {"scenario", scenario},
            {"ending", name_of(ending)},
            {"reason", reason},
            {"detail", detail},
            {"duration_ns", duration},
            {"traces", Json::array()}};
  for (const auto& [file, expectations, written] : traces)
    json["traces"].push_back({{"file", file}, {"expect", expectations}, {"written", written}});
  util::write_file(folder / file_name,
                   json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n');
}

Record Record::load(const fs::path& folder) {
  const fs::path path = folder / file_name;
  try {
    if (!is_plain_file(path)) throw util::Error("it has no {}", file_name);
    const auto json = nlohmann::json::parse(util::read_file(path));
    if (json.at("schema") != 1) throw util::Error("its schema is not 1");
    Record record{.backend = json.at("backend"),
                  .scenario = json.at("scenario"),
                  .ending = util::parse_enum<model::Status>(model::status_names, "ending",
                                                            json.at("ending").get<std::string>()),
                  .reason = json.at("reason"),
                  .detail = json.at("detail"),
                  .duration = json.at("duration_ns")};
    for (const auto& trace : json.at("traces")) {
      const bool written = trace.at("written");
      record.traces.push_back(
          {find_trace(folder, trace.at("file"), written), trace.at("expect"), written});
    }
    if (record.ending > model::Status::skip)
      throw util::Error("no single try ends as {}", name_of(record.ending));
    if (record.ending == model::Status::pass && record.traces.empty())
      throw util::Error("it lists no trace");
    return record;
  } catch (const std::exception& error) {
    throw util::Error("{} is damaged: {}; ask for the folder again", util::quote(folder.native()),
                      util::printable(error.what()));
  }
}

fs::path folder_of_try(const fs::path& folder, std::size_t index) {
  return index == 0 ? folder : folder / fmt::format("retry-{}", index);
}

}  // namespace tracevet::suite
