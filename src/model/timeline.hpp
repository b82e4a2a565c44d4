#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/duration.hpp"

namespace tracevet::model {

struct Slice {
  std::string kind;  ///< "op", "runtime-call", "kernel" and so on.
  std::string name;
  std::string row;              ///< "thread 4121", "stream 7"
  util::Nanoseconds start = 0;  ///< From the timeline's earliest slice.
  util::Nanoseconds duration = 0;
  bool at_fault = false;
  bool missing = false;  ///< It stands for an event that the trace lacks, and has no name or times.

  bool operator==(const Slice&) const = default;
};

/// The flow from a launch to its work, as indices of slices.
struct Arrow {
  std::size_t from = 0;
  std::size_t to = 0;
  bool missing = false;

  bool operator==(const Arrow&) const = default;
};

/// The few events around a fault, causes first: enough to draw it without the trace.
struct Timeline {
  std::vector<Slice> slices;
  std::vector<Arrow> arrows;

  bool operator==(const Timeline&) const = default;
};

}  // namespace tracevet::model
