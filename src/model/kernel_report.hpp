#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/duration.hpp"

namespace tracevet::model {

struct KernelUsage {
  std::uint64_t count = 0;
  util::Nanoseconds total = 0;
};

struct Kernel {
  std::string name;
  std::string kernel_class;
  std::optional<KernelUsage> usage;  ///< Absent for a bare name.
};

struct KernelReport {
  std::vector<Kernel> kernels;
};

}  // namespace tracevet::model
