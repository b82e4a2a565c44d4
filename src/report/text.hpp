#pragma once

#include <string>

#include "model/document.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// For a person at a terminal.
std::string render_text(const model::Document& document, const util::Palette& paint);

/// One line: the status, the scenario and, unless it passed, why.
std::string result_line(const model::Result& result, const util::Palette& paint);

}  // namespace tracevet::report
