#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include "integrate/change/work_tree.hpp"

namespace tracevet::integrate {

/// Two versions of Kineto that can stand in for the installed one.
struct OverlayPlan {
  std::string before;  ///< A tree. Empty if the one without the change cannot.
  std::string after;
  std::string applied_to;         ///< The commit that `before` is, unless it is the change's base.
  std::filesystem::path headers;  ///< From the root of either.
  std::string reason;
  std::vector<std::string> left_out;  ///< The files of the change that were not applied.
};

/// Why a change needs a build of PyTorch.
struct Obstacle {
  std::string reason;  ///< One line.
  std::string places;  ///< Lines that show it.
  std::string change;  ///< What was taken for the change, if it came to that.
};

using Choice = std::variant<OverlayPlan, Obstacle>;

/// Finds a way to overlay the change on a PyTorch that has these `installed` headers.
Choice choose_overlay(const Settings& settings, const Change& change, const WorkTree& tree,
                      const std::filesystem::path& installed);

}  // namespace tracevet::integrate
