#pragma once

#include <filesystem>

#include "suite/record.hpp"

namespace tracevet::check {
class Checker;
}

namespace tracevet::suite {

/// Applies every rule, and the scenario's own expectations, to each trace of the record.
model::Outcome outcome_of(const Record& record, const std::filesystem::path& folder,
                          const check::Checker& checker);

}  // namespace tracevet::suite
