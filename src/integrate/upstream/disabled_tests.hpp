#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "integrate/upstream/test.hpp"

namespace tracevet::integrate {

/// An entry of PyTorch's disabled-tests file, which means here what it means to PyTorch.
struct DisabledTest {
  std::string key;  ///< "test_x (__main__.Class)"
  std::string method;
  std::string class_prefix;
  std::string link;
  std::vector<std::string> platforms;

  /// Names that are no platform are dropped, and an entry with none left holds everywhere.
  bool holds_on(const std::map<std::string, bool>& known_platforms) const;
  bool names_class_of(const Test& test) const;
  bool names(const Test& test) const;
};

/// Throws Error if the file is anything else.
std::vector<DisabledTest> read_disabled_tests(const std::filesystem::path& file);

}  // namespace tracevet::integrate
