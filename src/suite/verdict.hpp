#pragma once

#include <filesystem>

#include "model/run_report.hpp"
#include "suite/known/ruling.hpp"
#include "suite/record.hpp"

namespace tracevet::check {
class Checker;
}

namespace tracevet::suite {

/// Applies every rule, and the scenario's own expectations, to each trace of the record.
model::Result judge_record(const Record& record, const std::filesystem::path& folder,
                           const check::Checker& checker);

Warnings warnings_of(const check::Checker& checker);

}  // namespace tracevet::suite
