#pragma once

#include <string>

#include "integrate/settings.hpp"

namespace tracevet::integrate {

/// Where a change starts.
struct Base {
  /// Without a `name`, that is where the checkout left the main branch. Changes nothing. Throws
  /// Error if git knows no such commit.
  static Base find(const Settings& settings, const std::string& name);

  std::string commit;
  /// Where the host holds the change, its own. It is another only if Kineto is a submodule there.
  std::string host_commit;
  /// No history leads from the checkout to the main branch, or to the commit that was named.
  bool is_guess = false;
};

}  // namespace tracevet::integrate
