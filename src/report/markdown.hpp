#pragma once

#include <string>

#include "model/document.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// GitHub's dialect, for a step summary, a comment or a page of the manual.
struct Markdown {
  static std::string render(const model::Summary& summary, const Style& style = {});
  static std::string render(const model::DiffReport& diff, const Style& style = {});
  static std::string render(const model::Catalogue& catalogue, const Style& style = {});
  static std::string render(const model::Topic& topic, const Style& style = {});
  static std::string render(const model::ReductionReport& report, const Style& style = {});
  static std::string render(const model::Plan& plan, const Style& style = {});
};

}  // namespace tracevet::report
