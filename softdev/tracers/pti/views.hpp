#pragma once

// What the tool has asked to see, and the ids by which it links records to its own events.

#include "tracers/pti/sdk.hpp"

namespace softdev::xpu {

bool is_enabled(pti_view_kind view);
bool is_any_view_enabled();

/// Whether the tool has narrowed the runtime's calls to those that start work.
bool wants_only_core_calls();

/// The kinds in which Kineto pushes the ids of operators and of annotations.
constexpr pti_view_external_kind operator_ids = PTI_VIEW_EXTERNAL_KIND_CUSTOM_0;
constexpr pti_view_external_kind annotation_ids = PTI_VIEW_EXTERNAL_KIND_CUSTOM_1;
constexpr int external_kind_count = PTI_VIEW_EXTERNAL_KIND_CUSTOM_3 + 1;

/// The last id of this kind that the thread has pushed and not popped, or 0.
std::uint64_t innermost_id(pti_view_external_kind kind);

}  // namespace softdev::xpu
