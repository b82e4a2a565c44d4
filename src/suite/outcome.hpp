#pragma once

#include <filesystem>

#include "suite/record.hpp"

namespace tracevet::check {
class Checker;
}

namespace tracevet::suite {

/// Judges each trace of the record, as a TraceJudge does. Throws Error if a journal is damaged.
model::Outcome outcome_of(const Record& record, const std::filesystem::path& folder,
                          const check::Checker& checker);

}  // namespace tracevet::suite
