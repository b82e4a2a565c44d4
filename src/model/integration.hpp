#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/comparison.hpp"

namespace tracevet::model {

enum class StepStatus : std::uint8_t { done, reused, failed, planned };
constexpr std::array<std::string_view, 4> step_status_names{"done", "reused", "failed", "planned"};

constexpr std::string_view name_of(StepStatus status) {
  return step_status_names.at(static_cast<std::size_t>(status));
}

/// One part of building a change and testing it.
struct Step {
  std::string name;
  StepStatus status = StepStatus::done;
  std::string command;  ///< Or, where tracevet itself acts, what it does.
  std::string log;      ///< A path, if the step ran a command.
  util::Nanoseconds duration = 0;
};

/// A build with a change in it, and the run that tested it.
struct Integration {
  RunReport run;  ///< If there is a comparison, its `changes`.
  std::vector<Step> steps;
  std::optional<ComparisonTotals> comparison;
};

}  // namespace tracevet::model
