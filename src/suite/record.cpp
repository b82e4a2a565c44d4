#include "suite/record.hpp"

#include <nlohmann/json.hpp>

#include "util/file.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {

void Record::save(const std::filesystem::path& folder) const {
  using Json = nlohmann::ordered_json;
  Json json{{"schema", 1},
            {"backend", backend},
            {"scenario", scenario},
            {"ending", name_of(ending)},
            {"reason", reason},
            {"detail", detail},
            {"duration_ns", duration},
            {"traces", Json::array()}};
  for (const auto& [file, expectations] : traces)
    json["traces"].push_back({{"file", file}, {"expect", expectations}});
  util::write_file(folder / file_name,
                   json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n');
}

Record Record::load(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / file_name;
  const std::string text = util::read_file(path);
  try {
    const auto json = nlohmann::json::parse(text);
    if (json.at("schema") != 1) throw util::Error("its schema is not 1");
    Record record{.backend = json.at("backend"),
                  .scenario = json.at("scenario"),
                  .ending = util::parse_enum<model::Status>(model::status_names, "ending",
                                                            json.at("ending").get<std::string>()),
                  .reason = json.at("reason"),
                  .detail = json.at("detail"),
                  .duration = json.at("duration_ns")};
    for (const auto& trace : json.at("traces")) {
      const std::string file = trace.at("file");
      if (file.find('/') != std::string::npos)
        throw util::Error("{} is outside its folder", util::quote(file));
      record.traces.push_back({file, trace.at("expect")});
    }
    if (record.ending == model::Status::pass && record.traces.empty())
      throw util::Error("it lists no trace");
    return record;
  } catch (const std::exception& error) {
    throw util::Error("{} is damaged: {}; ask for the folder again", util::quote(path.native()),
                      util::printable(error.what()));
  }
}

std::filesystem::path folder_of_try(const std::filesystem::path& folder, std::size_t index) {
  return index == 0 ? folder : folder / fmt::format("retry-{}", index);
}

}  // namespace tracevet::suite
