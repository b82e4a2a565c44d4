#pragma once

#include <string>
#include <variant>

#include "model/catalogue.hpp"
#include "model/check_report.hpp"
#include "model/difference.hpp"
#include "model/event_report.hpp"
#include "model/kernel_report.hpp"
#include "model/plan.hpp"
#include "model/reduction_report.hpp"
#include "model/repair_report.hpp"
#include "model/results_file.hpp"

namespace tracevet::model {

/// Whatever a command has to say.
using Document = std::variant<CheckReport, DiffReport, EventReport, KernelReport, ReductionReport,
                              RepairReport, RunReport, Comparison, Integration, Summary,
                              DoctorReport, Catalogue, Topic, Plan, PlanLint>;

inline Document as_document(Results results) {
  return std::visit([](auto& content) -> Document { return std::move(content); }, results);
}

/// Rises only if a key is removed or changes its meaning.
constexpr int json_schema = 1;

/// The documented, stable JSON form. Bytes that are not UTF-8 become U+FFFD.
std::string to_json_text(const Document& document);

}  // namespace tracevet::model
