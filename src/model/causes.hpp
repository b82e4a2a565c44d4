#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/result.hpp"

namespace tracevet::model {

/// One thing that is wrong, however many results show it. It refers to those results.
struct Cause {
  /// From the smallest trace that shows it. A failure that no trace shows has no path.
  Finding example;
  const Result* smallest = nullptr;    ///< The result that `example` is from.
  std::vector<const Result*> results;  ///< All that it hit, in their order.
  /// By rule, how many other failures follow from it.
  std::map<std::string, std::size_t> consequences;

  /// Whether the example's stack and traceback add anything to it.
  bool has_evidence = false;
};

/// The causes of all that fails, the widest first; then those of the warnings that nothing accounts
/// for.
std::vector<Cause> causes_of(std::span<const Result> results);

}  // namespace tracevet::model
