#pragma once

#include "integrate/overlay/overlay.hpp"

namespace tracevet::integrate {

/// Does the job with the overlay and without it, and keeps the results that it broke or fixed.
model::RunReport run_compared(const backend::Registry& registry, const OverlayOptions& overlay,
                              const suite::RunOptions& options, const Job& job);

}  // namespace tracevet::integrate
