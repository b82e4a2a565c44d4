#include "integrate/environment.hpp"

#include <cstdlib>
#include <sstream>

#include <unistd.h>

#include "util/secrets.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

void insert(Variables& variables, std::string_view entry) {
  const std::size_t equals = entry.find('=');
  if (equals != std::string_view::npos)
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
}

}  // namespace

Variables current_environment() {
  Variables variables;
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    insert(variables, *entry);
  return variables;
}

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

Variables parse_environment(std::string_view entries) {
  Variables variables;
  for (const std::string& entry : util::split_at_nul(entries)) insert(variables, entry);
  return variables;
}

fs::path find_program(const std::string& name) {
  std::istringstream folders(variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return fs::absolute(path);
  }
  return {};
}

void ScopedEnvironment::add(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    util::note_variable(name, value);
    setenv(name.c_str(), value.c_str(), 1);
  }
}

void ScopedEnvironment::replace(const Variables& variables) {
  clearenv();
  add(variables);
}

}  // namespace tracevet::integrate
