#pragma once

#include <string>

#include "model/document.hpp"

namespace tracevet::report {

/// JUnit's XML: a suite for each back end, and a case for each result or difference.
struct JUnit {
  static std::string render(const model::Summary& summary);
  static std::string render(const model::DiffReport& diff);
};

}  // namespace tracevet::report
