#pragma once

// Turns records into CUPTI's activity records.

#include <cstddef>
#include <optional>
#include <vector>

#include "tracers/cupti/interface.hpp"
#include "tracing/record.hpp"

namespace softdev {

/// The bytes of one activity record.
using Activity = std::vector<std::byte>;

/// Of an activity record of this kind; 0 if the stand-in writes none.
std::size_t size_of(CUpti_ActivityKind kind);

/// What a client must enable to hear of this work or marker.
CUpti_ActivityKind enabling_kind(const Record& work);

constexpr std::uint64_t node_id(GraphNode place) {
  return (static_cast<std::uint64_t>(place.graph) << 32U) + place.node;
}

// These are made up, and unlike any other number of the same record.
constexpr int channel_of(const Record& work) { return 50 + work.stream; }
constexpr int priority_of(const Record& kernel) { return -1 - (kernel.stream % 5); }

constexpr CUpti_ChannelType channel_type_of(const Record& work) {
  return work.kind == RecordKind::copy ? CUPTI_CHANNEL_TYPE_ASYNC_MEMCPY
                                       : CUPTI_CHANNEL_TYPE_COMPUTE;
}

/// Nothing unless the call waits for something.
std::optional<CUpti_ActivitySynchronizationType> sync_type(const Record& call);

/// Made on the thread of the call.
Activity call_activity(const Function& function, const Record& call);
Activity external_id_activity(CUpti_ExternalCorrelationKind kind, std::uint64_t id,
                              int correlation);
std::optional<Activity> sync_activity(const Record& call);
Activity work_activity(const Record& work);
/// Leaves all but a finished kernel as it is.
void prolong_kernel(Activity& activity, std::int64_t end);
Activity overhead_activity(CUpti_ActivityOverheadKind kind, Interval time);

}  // namespace softdev
