#pragma once

#include <string>
#include <vector>

#include "model/facts.hpp"
#include "model/result.hpp"

namespace tracevet::model {

/// Part `index` of `count`, from 1.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;

  bool operator==(const Shard&) const = default;
};

struct PlannedCase {
  std::string backend;
  std::string scenario;
  unsigned shard = 1;  ///< The index of the one that runs it.
};

struct RunReport {
  Facts facts;
  std::string folder;
  bool complete = false;  ///< False until every case of this shard has its result.
  std::vector<Result> results;
  std::string fault;  ///< The one that was injected, if any.
  Shard shard;
  std::vector<PlannedCase> planned;  ///< Of all shards, so that any one can name what is missing.
  std::vector<Notice> notices;
};

}  // namespace tracevet::model
