#pragma once

#include <string>

#include "suite/machine.hpp"

namespace tracevet::suite {

/// Probes the Python, and says what is wrong. An error notice is what would stop a run.
/// Throws Error if the Python has no usable PyTorch.
model::DoctorReport examine(const backend::Registry& registry, const Demands& demands,
                            const std::string& python);

/// Whether it is news that the back end is not available, as it is not that a CUDA build lacks XPU.
bool is_missed(const model::BackendFacts& facts, const backend::Profile& profile);

}  // namespace tracevet::suite
