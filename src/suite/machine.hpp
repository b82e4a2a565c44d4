#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/registry.hpp"
#include "model/run_report.hpp"
#include "suite/settings.hpp"

namespace tracevet::suite {

using Profiles = std::vector<const backend::Profile*>;

/// What a command asks of this machine.
class Demands {
 public:
  /// Faults are separated by commas, and narrow the back ends to those that define them. Throws
  /// Error, with a suggestion, for an unknown name.
  Demands(const backend::Registry& registry, std::vector<std::string> backends,
          const std::string& faults, Hardware hardware);

  bool names_backends() const { return !named_.empty(); }
  /// Whether the back end is one to test, if it is there.
  bool wants(const std::string& backend) const;
  Profiles to_probe() const;

  /// Why this machine will not do: a named back end is absent, a simulated device that is needed
  /// is broken, or the hardware is the wrong one.
  std::optional<std::string> obstacle(const model::Facts& facts) const;

 private:
  std::optional<std::string> broken_simulator(const model::Facts& facts) const;
  bool is_real_accelerator(const std::string& backend) const;
  bool names_accelerator() const;
  std::optional<std::string> wrong_hardware(const model::Facts& facts) const;

  const backend::Registry& registry_;
  std::vector<std::string> named_;
  Hardware hardware_;
};

}  // namespace tracevet::suite
