#pragma once

#include <string>
#include <vector>

#include "util/process.hpp"

namespace tracevet::util {

struct Captured {
  Exit exit;
  std::string out;
  std::string err;
};

/// Runs a brief helper, such as git, to its end, with no input and no shell. The first argument is
/// looked up on PATH. Throws Error if it cannot be started. What may hang needs a Process instead.
Captured capture(std::vector<std::string> arguments);

}  // namespace tracevet::util
