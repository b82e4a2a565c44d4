#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "integrate/change/choice.hpp"
#include "integrate/installation.hpp"
#include "suite/runner.hpp"

namespace tracevet::integrate {

/// A digest of all on which the run without the change depends, but for the choice of back ends.
/// `set_up` is what the set-up script changed.
std::string digest_baseline(const Settings& settings, const Change& change, const OverlayPlan& plan,
                            const Installation& pytorch, const suite::RunOptions& run,
                            const Variables& set_up);

/// The run without the change, which is kept from one command to the next.
class Baseline {
 public:
  /// With no `backends`, it is of all that its build has.
  Baseline(std::filesystem::path folder, std::string digest, std::vector<std::string> backends)
      : folder_(std::move(folder)), digest_(std::move(digest)), backends_(std::move(backends)) {}

  const std::filesystem::path& folder() const { return folder_; }
  /// The kept results on the back ends, if they are all there and nothing has changed.
  std::optional<model::RunReport> load() const;
  /// Notes that the run which has just ended in the folder may be reused.
  void keep() const;
  /// Takes that back.
  void revoke() const;

 private:
  std::string stamp(bool is_of_all) const;

  std::filesystem::path folder_;
  std::string digest_;
  std::vector<std::string> backends_;
};

}  // namespace tracevet::integrate
