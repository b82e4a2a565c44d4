#pragma once

#include "model/run_report.hpp"

namespace tracevet::integrate {

/// The results of the `candidate` run that it broke or fixed, less the findings that the `stock`
/// run has too. Only what it broke fails. Counts and times in a failure are no difference.
model::RunReport compare_with_stock(const model::RunReport& candidate,
                                    const model::RunReport& stock);

}  // namespace tracevet::integrate
