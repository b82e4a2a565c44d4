#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "config/table.hpp"

namespace tracevet::backend {

/// How to drive a back end in PyTorch: a profile's `[torch]`. The worker gives `values` their
/// meaning.
struct TorchSettings {
  std::map<std::string, std::variant<std::string, std::vector<std::string>>> values;
  /// Defaults, so it lacks the variables that this process was given.
  std::map<std::string, std::string> environment;
  bool fork = false;  ///< Workers may be forked from a Python that has imported PyTorch.
  bool simulated = false;
  bool needs_overlay = false;       ///< No stock PyTorch is expected to have its part of Kineto.
  std::vector<std::string> faults;  ///< Those of the soft device that its tracer can express.

  static TorchSettings parse(const config::Table& table);

  /// The value of a key that takes a string; empty if it is not set.
  std::string text(const std::string& key) const;
  bool is_real_accelerator() const { return !simulated && text("device") != "cpu"; }
  bool uses_soft_device() const { return values.contains("tracer"); }
  /// Whether the worker adds the device to PyTorch, which lasts for the rest of its process.
  bool adds_device() const { return uses_soft_device() || values.contains("module"); }
};

}  // namespace tracevet::backend
