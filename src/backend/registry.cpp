#include "backend/registry.hpp"

#include <algorithm>
#include <filesystem>

#include "util/embedded.hpp"
#include "util/suggest.hpp"

namespace tracevet::backend {
namespace {

constexpr std::string_view common_name = "common";
constexpr std::string_view host_only_name = "cpu";
constexpr std::string_view unknown_device_name = "generic";

std::map<std::string, config::Table> built_in_tables() {
  std::map<std::string, config::Table> tables;
  for (const util::EmbeddedFile& file : util::embedded_files()) {
    const std::filesystem::path path(file.path);
    if (path.parent_path() != "backends") continue;
    tables[path.stem()] = config::Table::parse(std::string(file.content), std::string(file.path));
  }
  return tables;
}

/// The name becomes a folder of results.
bool is_plain_name(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

/// Compares so that one stronger sign outweighs all weaker ones.
using Match = std::array<bool, 4>;

Match match(const Signs& signs, const Evidence& evidence) {
  const auto shows = [](const util::Globs& patterns, const std::set<std::string_view>& seen) {
    return std::ranges::any_of(seen, [&](auto text) { return util::any_matches(patterns, text); });
  };
  // The header lists the machine's devices even if none was profiled.
  return {shows(signs.calls, evidence.calls), shows(signs.categories, evidence.categories),
          shows(signs.header_keys, evidence.header_keys),
          evidence.has_device_activity && shows(signs.devices, evidence.devices)};
}

}  // namespace

Registry::Registry(const config::Table& user_profiles) {
  auto built_in = built_in_tables();
  const config::Table common = built_in.extract(std::string(common_name)).mapped();
  common_ = Profile::parse(std::string(common_name), common, {});

  // The user's come first, and so win ties.
  for (const std::string& name : user_profiles.keys()) {
    if (!is_plain_name(name)) {
      user_profiles.fail(name, "a back end's name may hold only a-z, 0-9, '_' and '-'");
    }
    add(name, user_profiles.table(name));
    classifier_.learn(user_profiles.table(name), util::Regex::Compile::now);
    built_in.erase(name);
  }
  for (const auto& [name, table] : built_in) {
    add(name, table);
    classifier_.learn(table, util::Regex::Compile::on_first_use);
  }
  classifier_.learn(common, util::Regex::Compile::on_first_use);

  for (Profile& profile : profiles_) {
    if (profile.simulates.empty()) continue;
    const auto vendor = [&] { return named(profile.simulates); };
    profile.inherit(user_profiles.has(profile.name)
                        ? user_profiles.table(profile.name).located("simulates", vendor)
                        : vendor());
  }
}

void Registry::add(std::string name, const config::Table& table) {
  profiles_.push_back(Profile::parse(std::move(name), table, common_));
}

const Profile& Registry::named(std::string_view name) const {
  return util::find_named(profiles_, &Profile::name, "back end", name);
}

const Profile& Registry::recognise(const Evidence& evidence) const {
  // A simulated trace shows all of its vendor's signs, so any of its own outweighs them.
  Evidence header = evidence;
  header.has_device_activity = true;
  for (const Profile& profile : profiles_) {
    if (!profile.simulates.empty() && match(profile.signs, header) != Match{}) return profile;
  }
  const auto strength = [&](const Profile& profile) { return match(profile.signs, evidence); };
  const Profile& best = *std::ranges::max_element(profiles_, {}, strength);
  if (strength(best) != Match{}) return best;
  return named(evidence.has_device_activity ? unknown_device_name : host_only_name);
}

}  // namespace tracevet::backend
