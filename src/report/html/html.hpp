#pragma once

#include <string>

#include "model/document.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// One page that needs nothing else, and stays under 5 MB.
struct Html {
  static std::string render(const model::Summary& summary, const Style& style = {});
  static std::string render(const model::DiffReport& diff, const Style& style = {});
};

}  // namespace tracevet::report
