#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "util/process.hpp"

namespace tracevet::integrate {

/// Where the parts of a PyTorch are. What it lacks is empty.
struct Installation {
  std::string problem;            ///< Why there is no PyTorch, if there is none.
  std::filesystem::path library;  ///< The one that holds Kineto.
  std::filesystem::path headers;  ///< Kineto's public ones.

  /// Why no Kineto can be overlaid on it, if none can.
  std::optional<std::string> unfit_for_overlay(const std::string& python) const;
  /// Changes when another PyTorch is installed. There must be a library.
  std::string identity() const;
};

/// Takes a moment, since the Python does not import PyTorch.
Installation locate_pytorch(const std::string& python, const util::Supervisor& supervisor);

}  // namespace tracevet::integrate
