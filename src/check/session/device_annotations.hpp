#pragma once

#include "check/session/mismatches.hpp"

namespace tracevet::check {

constexpr Code wrong_annotation{
    "wrong-annotation", Severity::error,
    "an annotation is not repeated on a stream exactly around the work launched in it",
    "{count:device annotation} had the fault `{subject}`",
    "device time by annotation is wrong; the kernels' own times are unaffected"};

/// The innermost annotation around a launch must be repeated once on each row where it has work,
/// from `margin` before the first to `margin` after the last, and nowhere else.
void check_device_annotations(const Trace& trace, Nanoseconds margin, Mismatches& mismatches);

}  // namespace tracevet::check
