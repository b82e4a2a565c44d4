#pragma once

#include <string>
#include <string_view>

#include "model/causes.hpp"
#include "model/summary.hpp"

namespace tracevet::report::html {

/// The class that colours it: "good", "bad", "known" or "idle".
std::string_view tone_of(const model::Result& result);
/// The status as a coloured label.
std::string badge(const model::Result& result);
constexpr std::string_view missing_badge = R"(<span class="badge bad">missing</span>)";

constexpr std::size_t most_causes = 30;
/// `control` is the markup of the input that chooses it, if there is one.
std::string cause_card(const model::Cause& cause, std::string_view control);

// What a cell opens to.

/// The reason, and the command to repeat it.
std::string short_panel(const model::Result& result, std::string_view id);
/// Also its findings, its log, and what was checked.
std::string long_panel(const model::Result& result, std::string_view id);
std::string gap_panel(const model::Gap& gap, std::string_view id);

}  // namespace tracevet::report::html
