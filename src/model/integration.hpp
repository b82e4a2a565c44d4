#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/run_report.hpp"

namespace tracevet::model {

enum class StepStatus : std::uint8_t { done, reused, failed, planned };
constexpr std::array<std::string_view, 4> step_status_names{"done", "reused", "failed", "planned"};

constexpr std::string_view name_of(StepStatus status) {
  return step_status_names.at(static_cast<std::size_t>(status));
}

/// One part of building a host and testing it.
struct Step {
  std::string name;
  StepStatus status = StepStatus::done;
  std::string command;  ///< Or, where tracevet itself acts, what it does.
  std::string log;      ///< A path, if the step ran a command.
  util::Nanoseconds duration = 0;
};

/// A build from source, and the run that tested it.
struct Integration {
  RunReport run;
  std::vector<Step> steps;
};

}  // namespace tracevet::model
