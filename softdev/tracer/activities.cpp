#include "tracer/activities.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <utility>

#include <c10/util/Exception.h>
#include <output_base.h>

namespace softdev {
namespace {

using libkineto::ActivityType;
using Activity = libkineto::GenericTraceActivity;

constexpr std::array all_counters{Counter{"cpu_ns", &Record::cpu_ns},
                                  Counter{"flops", &Record::flops},
                                  Counter{"operand_bytes", &Record::bytes}};

// Kineto has no such types for plugins, so the categories in a trace bear other vendors' names.
constexpr ActivityType wait_type = ActivityType::CUDA_SYNC;
constexpr ActivityType counter_type = ActivityType::MTIA_COUNTERS;

ActivityType activity_type(RecordKind kind) {
  switch (kind) {
    case RecordKind::kernel: return ActivityType::CONCURRENT_KERNEL;
    case RecordKind::copy: return ActivityType::GPU_MEMCPY;
    case RecordKind::memset: return ActivityType::GPU_MEMSET;
    case RecordKind::wait: return wait_type;
    case RecordKind::call: break;
  }
  return ActivityType::PRIVATEUSE1_RUNTIME;
}

bool is_selected(const Record& record, const Selection& selection) {
  // PyTorch cannot ask a PrivateUse1 device for waits, so they come with the calls.
  const RecordKind kind = record.kind == RecordKind::wait ? RecordKind::call : record.kind;
  return selection.types.contains(activity_type(kind));
}

/// An activity with the record's row and times.
Activity slice(const Record& record, ActivityType type, const std::string& name) {
  static const libkineto::TraceSpan no_span(0, 0, "soft");
  Activity activity(no_span, type, name);
  activity.startTime = record.start;
  activity.endTime = record.end;
  activity.device = record.pid;
  activity.resource = record.tid;
  if (record.kind == RecordKind::call) activity.threadId = record.tid;
  return activity;
}

void add_arguments(const Record& record, Activity& activity) {
  const auto add = [&](const char* key, std::int64_t value) { activity.addMetadata(key, value); };
  const bool on_device = record.kind != RecordKind::call;

  add("correlation", record.correlation);
  if (on_device) add("device", 0);
  if (on_device || record.stream != no_stream) add("stream", record.stream);
  if (record.place.graph != 0) {
    add("graph id", record.place.graph);
    add("graph node id", record.place.node);
  }
  if (record.kind == RecordKind::copy || record.kind == RecordKind::memset) {
    add("bytes", record.bytes);
    if (const auto duration = static_cast<double>(record.end - record.start); duration > 0) {
      activity.addMetadata("memory bandwidth (GB/s)", static_cast<double>(record.bytes) / duration);
    }
  }
  if (record.kind == RecordKind::wait) {
    activity.addMetadataQuoted("cuda_sync_kind", record.name);
    add("wait_on_stream", record.source.stream);
    add("wait_on_cuda_event_id", record.source.event);
    add("wait_on_cuda_event_record_corr_id", record.source.correlation);
  }
}

Activity to_activity(const Record& record,
                     const libkineto::getLinkedActivityCallback& find_on_host) {
  Activity activity = slice(record, activity_type(record.kind), record.name);
  add_arguments(record, activity);
  // Kineto would print a wait's id as its `External id`, and PyTorch count it as device time.
  if (record.kind == RecordKind::wait) return activity;

  activity.id = record.correlation;
  if (record.operator_id != 0) activity.linked = find_on_host(record.operator_id);
  if (record.has_flow) {
    activity.flow.id = record.correlation;
    activity.flow.type = libkineto::kLinkAsyncCpuGpu;
    activity.flow.start = record.kind == RecordKind::call;
  }
  return activity;
}

/// A counter takes its value as the kernel starts, and returns to zero as it ends.
void log_counters(const Record& kernel, const std::vector<Counter>& counters,
                  libkineto::ActivityLogger& logger) {
  Activity rise = slice(kernel, counter_type, "soft");
  Activity fall = rise;
  rise.endTime = kernel.start;
  fall.startTime = kernel.end;
  for (const Counter& counter : counters) {
    rise.addCounterValue(std::string(counter.name), static_cast<double>(kernel.*counter.value));
    fall.addCounterValue(std::string(counter.name), 0);
  }
  logger.handleGenericActivity(rise);
  logger.handleGenericActivity(fall);
}

/// Repeats each annotation on every stream, from the first work launched in it to the last.
void log_annotations(const Records& records,
                     const libkineto::getLinkedActivityCallback& find_on_host,
                     libkineto::ActivityLogger& logger) {
  std::map<std::pair<int, int>, Record> spans;
  for (const Record& record : records) {
    if (!record.is_work() || record.annotation_id == 0) continue;
    Record& span = spans.try_emplace({record.annotation_id, record.tid}, record).first->second;
    span.start = std::min(span.start, record.start);
    span.end = std::max(span.end, record.end);
  }
  for (const auto& [key, span] : spans) {
    const libkineto::ITraceActivity* annotation = find_on_host(span.annotation_id);
    if (annotation == nullptr) continue;
    Activity activity = slice(span, ActivityType::GPU_USER_ANNOTATION, annotation->name());
    activity.id = span.annotation_id;
    logger.handleGenericActivity(activity);
  }
}

}  // namespace

std::vector<Counter> requested_counters(const std::string& custom_config) {
  constexpr std::string_view prefix = "counters:";
  if (!custom_config.starts_with(prefix)) return {};

  std::vector<Counter> counters;
  std::istringstream names(custom_config.substr(prefix.size()));
  for (std::string name; std::getline(names, name, ',');) {
    const auto* const found = std::ranges::find(all_counters, name, &Counter::name);
    if (found == all_counters.end()) {
      TORCH_WARN("the soft device has no counter '", name, "'");
    } else {
      counters.push_back(*found);
    }
  }
  return counters;
}

void log_records(const Records& records, const Selection& selection,
                 const libkineto::getLinkedActivityCallback& find_on_host,
                 libkineto::ActivityLogger& logger) {
  for (const Record& record : records) {
    if (!is_selected(record, selection)) continue;
    logger.handleGenericActivity(to_activity(record, find_on_host));
    if (record.kind == RecordKind::kernel && !selection.counters.empty()) {
      log_counters(record, selection.counters, logger);
    }
  }
  if (selection.types.contains(ActivityType::GPU_USER_ANNOTATION)) {
    log_annotations(records, find_on_host, logger);
  }
}

}  // namespace softdev
