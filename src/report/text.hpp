#pragma once

#include <string>

#include "model/document.hpp"
#include "report/run_text.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// For a person at a terminal.
std::string render_text(const model::Document& document, const util::Palette& paint);

}  // namespace tracevet::report
