#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/finding.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// What is wrong, where, and what follows, as a compiler would say it.
std::string finding_text(const model::Finding& finding, const util::Palette& paint);

/// Lines of a log or a stack, set off by a bar.
std::string quoted_lines(std::span<const std::string_view> lines);

/// A line for each.
std::string examples_text(std::span<const model::Example> examples, std::string_view path,
                          const util::Palette& paint);

}  // namespace tracevet::report
