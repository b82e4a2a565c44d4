#pragma once

#include <array>
#include <string_view>

#include "config/table.hpp"

namespace tracevet::ci {

/// A job's table, with `[ci.defaults]` behind it.
struct JobTable {
  config::Table own;
  config::Table defaults;

  /// The table that sets the key, so that an error points at the right place.
  const config::Table& with(std::string_view key) const {
    return own.has(key) || !defaults.has(key) ? own : defaults;
  }

  /// Both values of a key that is a table and is merged entry by entry; the later one wins.
  std::array<config::Table, 2> layers(std::string_view key) const {
    return {defaults.table(key), own.table(key)};
  }
};

}  // namespace tracevet::ci
