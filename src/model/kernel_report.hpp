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

struct ClassUsage {
  std::string kernel_class;
  KernelUsage usage;
  double share = 0;  ///< Of the time of all kernels, from 0 to 1.
};

struct KernelReport {
  std::vector<Kernel> kernels;
  std::vector<ClassUsage> classes;  ///< The longest first. Empty for bare names.
  KernelUsage total;
};

}  // namespace tracevet::model
