#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "model/repair_report.hpp"
#include "trace/input/source.hpp"
#include "trace/limits.hpp"

namespace tracevet::trace {

class Trace;

/// The file is a trace, in a format that cannot be repaired.
class NotJson : public util::Error {
 public:
  explicit NotJson(std::string_view reason) : Error("{}", reason) {}
};

/// The header key, or in a bare array the category, under which a copy says what it lacks.
constexpr std::string_view loss_key = "tracevetLost";

/// Streams a trace to `write` as strict JSON in UTF-8. Events and header keys keep their order and,
/// where they are valid, their bytes. Throws NotJson, or as `read_contents` does.
/// The report lacks the files' names.
model::RepairReport repair(std::unique_ptr<Source> file, const Limits& limits,
                           const std::function<void(std::string_view)>& write);

/// Which events `repair` could not save, if this is its copy and there were any.
std::optional<std::string_view> recorded_loss(const Trace& trace);

}  // namespace tracevet::trace
