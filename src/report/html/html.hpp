#pragma once

#include <string>

#include "model/document.hpp"

namespace tracevet::report {

/// One page that needs nothing else, and stays under 5 MB.
struct Html {
  static std::string render(const model::Summary& summary);
  static std::string render(const model::DiffReport& diff);
};

}  // namespace tracevet::report
