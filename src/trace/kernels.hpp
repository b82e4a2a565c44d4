#pragma once

#include <map>
#include <utility>

#include "model/kernel_report.hpp"
#include "trace/event.hpp"

namespace tracevet::trace {

/// The class of a trace's device work, by its name and the operator that launched it.
class KernelClasses {
 public:
  explicit KernelClasses(const Trace& trace) : trace_(trace) {}

  backend::KernelClass of(Event work);

 private:
  const Trace& trace_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, backend::KernelClass> by_labels_;
};

/// One entry for each name and class, and one for each class, the longest in total first.
model::KernelReport summarise_kernels(const Trace& trace);

}  // namespace tracevet::trace
