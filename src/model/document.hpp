#pragma once

#include <string>
#include <variant>

#include "model/catalogue.hpp"
#include "model/check_report.hpp"
#include "model/difference.hpp"
#include "model/event_report.hpp"
#include "model/kernel_report.hpp"
#include "model/plan.hpp"
#include "model/repair_report.hpp"
#include "model/run_report.hpp"
#include "model/summary.hpp"

namespace tracevet::model {

/// Whatever a command has to say.
using Document = std::variant<CheckReport, DiffReport, EventReport, KernelReport, RepairReport,
                              RunReport, Summary, DoctorReport, Catalogue, Topic, Plan, PlanLint>;

/// Rises only if a key is removed or changes its meaning.
constexpr int json_schema = 1;

/// The documented, stable JSON form. Bytes that are not UTF-8 become U+FFFD.
std::string to_json_text(const Document& document);

}  // namespace tracevet::model
