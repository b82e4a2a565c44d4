#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/table.hpp"
#include "model/plan.hpp"

namespace tracevet::ci {

constexpr std::int64_t most_legs = 256;  ///< GitHub's limit on one matrix.
constexpr std::string_view shard_key = "shard";
/// Matrix keys that start so are the generated workflow's own.
constexpr std::string_view own_key_prefix = "tracevet-";

/// One run of a job.
struct Leg {
  std::string name;  ///< "test.7.2": unique in the workflow, and fit to name a file or artifact.
  model::MatrixRow values;
};

/// The rows that `matrix` lists or multiplies out; one empty row if there is none.
std::vector<model::MatrixRow> read_matrix(const config::Table& table);

/// One leg for each shard of each row. All have the same keys, in the same order.
std::vector<Leg> make_legs(std::string_view job, const std::vector<model::MatrixRow>& rows,
                           std::int64_t shards);

/// Those that agree with `leg` on every key that they share with it.
std::vector<const Leg*> legs_like(const Leg& leg, const std::vector<Leg>& others);

}  // namespace tracevet::ci
