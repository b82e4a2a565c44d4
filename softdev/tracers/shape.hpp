#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "tracing/record.hpp"

namespace softdev {

/// A kernel runs on one thread of the host, so how it would lie on a GPU is made up. No two numbers
/// of a shape are alike, so that a profiler cannot swap them unseen.
struct Shape {
  using Extent = std::array<int, 3>;

  Extent block;
  int registers;  ///< Of each thread.
  int static_shared_bytes;
  int dynamic_shared_bytes;
  Extent grid;

  /// The name chooses the block and its resources, and the operands' size the grid.
  static Shape of(const Record& kernel) {
    // On the simulated CUDA device, a different resource limits the occupancy of each.
    constexpr auto shapes = std::to_array<Shape>({{{32, 6, 2}, 24, 512, 1536},
                                                  {{16, 2, 4}, 120, 256, 768},
                                                  {{8, 4, 6}, 40, 12'288, 20'480},
                                                  {{4, 6, 2}, 16, 128, 384}});
    const std::string_view name = kernel.name;
    const std::size_t sum = std::accumulate(name.begin(), name.end(), std::size_t{0});
    Shape shape = shapes.at(sum % shapes.size());
    shape.grid = {7 + static_cast<int>(std::min<std::int64_t>(kernel.bytes / 4096, 1 << 20)), 3, 5};
    return shape;
  }
};

constexpr int volume_of(const Shape::Extent& extent) { return extent[0] * extent[1] * extent[2]; }

}  // namespace softdev
