#pragma once

#include <string>

#include "model/document.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// JUnit's XML: a suite for each back end, and a case for each result or difference.
struct JUnit {
  static std::string render(const model::Summary& summary, const Style& style = {});
  static std::string render(const model::DiffReport& whole, const Style& style = {});
};

}  // namespace tracevet::report
