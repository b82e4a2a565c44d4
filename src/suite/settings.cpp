#include "suite/settings.hpp"

#include <cstdlib>

#include "util/text.hpp"

namespace tracevet::suite {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : util::trim(value);
}

}  // namespace

std::optional<Launch> Launch::from_environment() {
  const auto number = [](const char* name) {
    return static_cast<int>(util::parse_integer(variable(name)).value_or(0));
  };
  if (variable("TORCHELASTIC_RUN_ID").empty() || number("WORLD_SIZE") < 2) return std::nullopt;
  return Launch{number("RANK"), number("WORLD_SIZE"), number("LOCAL_RANK"),
                number("LOCAL_WORLD_SIZE")};
}

model::Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::int64_t index = util::parse_integer(text.substr(0, slash)).value_or(0);
  const std::int64_t count =
      slash == std::string_view::npos ? 0 : util::parse_integer(text.substr(slash + 1)).value_or(0);
  if (index < 1 || index > count || count > 1'000'000)
    throw util::Error("--shard needs I/N with I from 1 to N, such as 1/4, not {}",
                      util::quote(text));
  return {static_cast<unsigned>(index), static_cast<unsigned>(count)};
}

Settings Settings::parse(const config::Table& root, const std::filesystem::path& config_file) {
  const config::Table table = root.table("run");
  table.allow_only({"scenarios", "expect_arch", "expect_warp_size"});
  if (table.integer("expect_warp_size").value_or(1) < 1)
    table.fail("expect_warp_size", "a warp size is a whole number from 1 up");

  Settings settings{.hardware = {.architecture = table.string("expect_arch").value_or(""),
                                 .warp_size = table.integer("expect_warp_size").value_or(0)}};
  settings.profiles = root.table("backends").to_toml();
  for (const std::string& folder : table.strings("scenarios"))
    settings.scenario_folders.push_back(config_file.parent_path() / folder);

  if (const auto architecture = variable("EXPECTED_ROCM_ARCH"); !architecture.empty())
    settings.hardware.architecture = architecture;
  if (const auto size = variable("EXPECTED_WARP_SIZE"); !size.empty()) {
    settings.hardware.warp_size = util::parse_integer(size).value_or(0);
    if (settings.hardware.warp_size < 1)
      throw util::Error("EXPECTED_WARP_SIZE needs a whole number from 1 up, not {}",
                        util::quote(size));
  }
  return settings;
}

}  // namespace tracevet::suite
