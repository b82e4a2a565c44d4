#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "suite/settings.hpp"

namespace tracevet::cli {

/// pip installs the binary beside the interpreter that it ran in.
std::string default_python();

/// The options with which `run` and `doctor` say what to test, and on what hardware.
struct MachineOptions {
  std::vector<std::string> backends;
  std::string python;  ///< As given.
  std::string architecture;
  unsigned warp_size = 0;

  void declare(Arguments& arguments);
  std::string python_to_use() const { return python.empty() ? default_python() : python; }
  /// The `[run]` table, under these options.
  suite::Settings settings(const Context& context) const;
};

}  // namespace tracevet::cli
