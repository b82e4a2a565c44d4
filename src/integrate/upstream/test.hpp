#pragma once

#include <filesystem>
#include <string>

namespace tracevet::integrate {

/// One test that pytest collected, or a file that it could not collect.
struct Test {
  std::string id;              ///< pytest's node id: "test/test_a.py::Class::test_b[1]"
  std::filesystem::path file;  ///< Absolute.
  std::string selector;        ///< The id less its file: "Class::test_b[1]"
};

}  // namespace tracevet::integrate
