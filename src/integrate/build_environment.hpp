#pragma once

#include <string>

#include "integrate/integrate.hpp"

namespace tracevet::integrate {

/// While it lives, this process has the environment that the recipe's commands are promised.
class BuildEnvironment {
 public:
  /// Sources the set-up script as one of the `steps`, if there are any. Throws Error if it fails.
  BuildEnvironment(const Settings& settings, const Options& options, Steps* steps);

  /// The one that is to be tested.
  const std::string& python() const { return python_; }
  /// The variables that the script set or changed.
  const Variables& set_up() const { return set_up_; }

 private:
  ScopedEnvironment environment_;
  Variables set_up_;
  std::string python_;
};

}  // namespace tracevet::integrate
