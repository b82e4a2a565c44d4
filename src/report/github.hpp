#pragma once

#include <string>

#include "model/document.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// Workflow commands that GitHub Actions shows as annotations, one on each line.
struct GitHub {
  static std::string render(const model::Summary& summary, const Style& style = {});
  static std::string render(const model::DiffReport& whole, const Style& style = {});
};

}  // namespace tracevet::report
