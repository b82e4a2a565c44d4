#pragma once

#include <span>
#include <string>

#include "model/causes.hpp"
#include "model/difference.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

/// "3 results on cpu, soft (simulated): copies, gemm"
std::string reach_of(const model::Cause& cause);
/// "12 missed expectations, 1 of stream-overlap". Empty if it has none.
std::string consequences_of(const model::Cause& cause);

/// Its smallest example, what it hit, and the command that repeats it.
std::string cause_text(const model::Cause& cause, const util::Palette& paint);
/// The first few so, and a line for each of the others.
std::string causes_text(std::span<const model::Cause> causes, const util::Palette& paint);

/// A difference between runs once for all the results that have it, and none that a cause explains.
std::vector<model::Difference> folded_differences(const model::DiffReport& diff);

}  // namespace tracevet::report
