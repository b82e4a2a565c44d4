#pragma once

// The two rules that hold a trace to what a run knows. Only `run` and `judge` can apply them.

#include "check/rule.hpp"

namespace tracevet::check {

Rule session_facts_rule();
Rule device_records_rule();

}  // namespace tracevet::check
