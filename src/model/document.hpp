#pragma once

#include <string>
#include <variant>

#include "model/catalogue.hpp"
#include "model/check_report.hpp"
#include "model/difference.hpp"
#include "model/event_report.hpp"
#include "model/kernel_report.hpp"
#include "model/repair_report.hpp"
#include "model/run_report.hpp"

namespace tracevet::model {

/// Whatever a command has to say.
using Document = std::variant<CheckReport, DiffReport, EventReport, KernelReport, RepairReport,
                              RunReport, DoctorReport, Catalogue, Topic>;

/// The documented, stable JSON form. Bytes that are not UTF-8 become U+FFFD.
std::string to_json_text(const Document& document);

}  // namespace tracevet::model
