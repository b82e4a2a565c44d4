#pragma once

#include <span>
#include <string>

#include "model/results_file.hpp"

namespace tracevet::model {

/// One input of a merge.
struct Part {
  static Part of(const std::string& path, Results results);

  std::string path;
  Summary summary;
  Shard shard;
  std::vector<PlannedCase> planned;
  bool complete = true;
};

/// Puts results side by side, and names what is missing: planned cases, shards, and back ends that
/// are expected. A case with several results keeps them all, so that a pass never hides a failure.
Summary merge(std::span<const Part> parts, std::span<const std::string> expected_backends);

}  // namespace tracevet::model
