#pragma once

#include <string>

#include "model/difference.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// A table for each aspect. Long ones are cut short, unless only one aspect differs.
std::string diff_text(const model::DiffReport& report, const util::Palette& paint);

}  // namespace tracevet::report
