#pragma once

#include "cli/machine_options.hpp"
#include "integrate/overlay/comparison.hpp"
#include "suite/out_folder.hpp"

namespace tracevet::cli {

/// The arguments that `run` and `upstream` share.
struct TestArguments {
  void declare(Arguments& arguments, const std::string& timeout_help);
  /// Fills in `options` from the other members.
  void complete(const Context& context, suite::Tests kind);
  /// Does the job once, or twice for a comparison.
  model::Results run(const backend::Registry& registry, const integrate::Job& job) const;
  /// Adds an option to the command that repeats a test, unless its value is empty.
  void repeat(const char* option, const std::string& value);

  suite::RunOptions options{.out = std::string(suite::OutFolder::default_path)};
  integrate::OverlayOptions overlay;
  MachineOptions machine;
  std::string shard;
  unsigned timeout = 0;
  bool no_known = false;
};

}  // namespace tracevet::cli
