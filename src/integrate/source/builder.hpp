#pragma once

#include <optional>
#include <string>

#include "integrate/build_environment.hpp"
#include "integrate/source/build_record.hpp"
#include "integrate/source/host.hpp"

namespace tracevet::integrate {

/// Brings about a PyTorch that has the candidate in it. The swap lasts as long as this does, since
/// a build in place still reads its sources while it is tested.
class Builder {
 public:
  /// Sets up this process's environment for the back end.
  Builder(const Settings& settings, const Options& options, const Host& host, Steps& steps,
          const util::Supervisor& supervisor);

  /// Builds, unless the last build had the same inputs and is still there.
  BuildRecord build();
  /// Takes up the build that another run made. Throws Error if there is none of this candidate.
  BuildRecord resume();
  void install();

  const std::string& python() const { return environment_.python(); }

 private:
  std::string digest_product() const;
  bool is_reusable(const BuildRecord& wanted) const;
  void run_all(const char* name, const std::vector<std::string>& lines);
  void swap();

  const Settings& settings_;
  const Options& options_;
  const Host& host_;
  Steps& steps_;
  const util::Supervisor& supervisor_;
  BuildEnvironment environment_;
  std::optional<Swap> swap_;
};

}  // namespace tracevet::integrate
