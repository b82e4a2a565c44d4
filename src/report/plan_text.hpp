#pragma once

#include <string>

#include "model/plan.hpp"
#include "util/terminal.hpp"

namespace tracevet::report {

std::string plan_text(const model::Plan& plan, const util::Palette& paint);
std::string plan_text(const model::PlanLint& lint, const util::Palette& paint);

}  // namespace tracevet::report
