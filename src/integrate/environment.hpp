#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tracevet::integrate {

using Variables = std::map<std::string, std::string>;

Variables current_environment();
/// Empty if it is not set.
std::string variable(const std::string& name);
/// Reads what `env -0` prints.
Variables parse_environment(std::string_view entries);

/// The program that a shell would run by this name. Empty if there is none.
std::filesystem::path find_program(const std::string& name);

/// Puts this process's environment back when it is destroyed. Changing the process's own is what
/// lets a variable, or its absence, reach every child and the search for its program.
class ScopedEnvironment {
 public:
  ScopedEnvironment() = default;
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ~ScopedEnvironment() { replace(original_); }

  static void add(const Variables& variables);
  static void replace(const Variables& variables);

 private:
  Variables original_ = current_environment();
};

}  // namespace tracevet::integrate
