#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "model/repair_report.hpp"
#include "trace/input/source.hpp"
#include "trace/limits.hpp"

namespace tracevet::trace {

/// Streams a trace to `write` as strict JSON in UTF-8. Events and header keys keep their order and,
/// where they are valid, their bytes. Throws as `read_contents` does.
/// The report lacks the files' names.
model::RepairReport repair(std::unique_ptr<Source> file, const Limits& limits,
                           const std::function<void(std::string_view)>& write);

}  // namespace tracevet::trace
