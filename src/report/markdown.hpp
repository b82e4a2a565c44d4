#pragma once

#include <string>

#include "model/document.hpp"

namespace tracevet::report {

/// GitHub's dialect, for a step summary, a comment or a page of the manual.
struct Markdown {
  static std::string render(const model::Summary& summary);
  static std::string render(const model::DiffReport& diff);
  static std::string render(const model::Catalogue& catalogue);
  static std::string render(const model::Topic& topic);
  static std::string render(const model::Plan& plan);
};

}  // namespace tracevet::report
