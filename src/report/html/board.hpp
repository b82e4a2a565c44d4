#pragma once

#include "model/summary.hpp"
#include "report/html/page.hpp"

namespace tracevet::report::html {

/// Gives the page its matrix, and a panel for each cell. Where there is no room for everything,
/// failures come first, and a short panel for every cell comes before long ones for some.
void add_board(const model::Summary& summary, Page& page);

}  // namespace tracevet::report::html
