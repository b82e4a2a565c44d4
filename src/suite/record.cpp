#include "suite/record.hpp"

#include <nlohmann/json.hpp>

#include "util/file.hpp"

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

}  // namespace tracevet::suite
