#pragma once

#include <string>

#include "model/document.hpp"

namespace tracevet::report {

/// Workflow commands that GitHub Actions shows as annotations, one on each line.
struct GitHub {
  static std::string render(const model::Summary& summary);
  static std::string render(const model::DiffReport& diff);
};

}  // namespace tracevet::report
