#pragma once

#include "model/difference.hpp"
#include "report/style.hpp"

namespace tracevet::report {

/// The report as the formats that list differences take it. Unless the style is verbose, only a
/// thousand are left: the largest of each scope and aspect. A note counts the others.
model::DiffReport abridged(const model::DiffReport& diff, const Style& style);

}  // namespace tracevet::report
