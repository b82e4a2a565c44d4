#pragma once

#include "integrate/overlay/overlay.hpp"
#include "model/results_file.hpp"

namespace tracevet::integrate {

/// Does the job as `run_overlaid` does. To compare, it does it once more, with the baseline or else
/// with PyTorch's own Kineto, and gives a comparison of the two.
model::Results run_or_compare(const backend::Registry& registry, const OverlayOptions& overlay,
                              const suite::RunOptions& options, const Job& job);

}  // namespace tracevet::integrate
