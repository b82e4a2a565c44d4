#pragma once

#include "util/terminal.hpp"

namespace tracevet::report {

struct Style {
  util::Palette paint;
  bool verbose = false;  ///< Every result and difference, in place of each cause once.
};

}  // namespace tracevet::report
