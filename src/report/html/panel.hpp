#pragma once

#include <string>
#include <string_view>

#include "model/summary.hpp"

namespace tracevet::report::html {

/// The status as a coloured label.
std::string badge(const model::Result& result);
constexpr std::string_view missing_badge = R"(<span class="badge bad">missing</span>)";

/// What a cell opens to: findings, traces, log, and the command to repeat it.
std::string panel(const model::Result& result, std::string_view id);
std::string panel(const model::Gap& gap, std::string_view id);

}  // namespace tracevet::report::html
