#pragma once

// Turns records into Kineto's activities, in the shape of CUDA's.

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <IActivityProfiler.h>

#include "tracing/record.hpp"

namespace softdev {

/// A value that every kernel has.
struct Counter {
  std::string_view name;
  std::int64_t Record::* value;
};

/// What one session was asked to trace.
struct Selection {
  std::set<libkineto::ActivityType> types;
  std::vector<Counter> counters;
};

/// Reads `counters:NAME,NAME` from PyTorch's `custom_profiler_config`, and warns of unknown names.
std::vector<Counter> requested_counters(const std::string& custom_config);

/// `find_on_host` gives the operator or annotation with an id.
void log_records(const Records& records, const Selection& selection,
                 const libkineto::getLinkedActivityCallback& find_on_host,
                 libkineto::ActivityLogger& logger);

}  // namespace softdev
