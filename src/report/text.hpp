#pragma once

#include <string>

#include "model/document.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// For a person at a terminal.
std::string render_text(const model::Document& document, const Style& style);

}  // namespace tracevet::report
