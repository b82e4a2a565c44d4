#pragma once

#include <span>
#include <string>
#include <vector>

#include "check/expect/selector.hpp"

namespace tracevet::check {

/// Events that one line describes: "Cijk_Ailk (gemm), with stream=7".
struct NearMiss {
  std::string text;
  std::uint64_t count = 0;
  std::ptrdiff_t filters_passed = 0;
  Event first;
};

/// What there was for a clause to select from under `scope`: first what came closest, then the most
/// frequent. If there is no event of its kind, the events of other kinds.
std::vector<NearMiss> near_misses(Selector& selector, const Clause& clause, Event scope);

/// At most `most` lines, the last of which sums up those that do not fit.
std::vector<model::Example> lines_of(std::span<const NearMiss> groups, std::size_t most);

}  // namespace tracevet::check
