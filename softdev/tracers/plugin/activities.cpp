#include "tracers/plugin/activities.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <tuple>

#include <c10/util/Exception.h>
#include <output_base.h>

#include "tracers/plugin/names.hpp"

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
    default: return ActivityType::PRIVATEUSE1_RUNTIME;
  }
}

/// An activity with the record's row and times.
Activity slice(const Record& record, ActivityType type, const std::string& name) {
  static const libkineto::TraceSpan no_span(0, 0, "soft");
  Activity activity(no_span, type, name);
  activity.startTime = record.time.start;
  activity.endTime = record.time.end;
  activity.device = record.row.pid;
  activity.resource = record.row.tid;
  if (type == ActivityType::PRIVATEUSE1_RUNTIME) activity.threadId = record.row.tid;
  return activity;
}

void add_arguments(const Record& record, Activity& activity) {
  const auto add = [&](const char* key, std::int64_t value) { activity.addMetadata(key, value); };
  add("correlation", record.correlation);
  if (record.is_work()) add("device", record.device);
  if (record.stream != no_stream) add("stream", record.stream);
  if (record.place.graph != 0) {
    add("graph id", record.place.graph);
    add("graph node id", record.place.node);
  }
  if (record.kind != RecordKind::copy && record.kind != RecordKind::memset) return;
  if (record.is_peer_copy()) {
    add("fromDevice", record.from.device);
    add("toDevice", record.to.device);
  }
  add("bytes", record.bytes);
  if (const auto duration = static_cast<double>(activity.duration()); duration > 0) {
    activity.addMetadata("memory bandwidth (GB/s)", static_cast<double>(record.bytes) / duration);
  }
}

Activity to_activity(const Record& record,
                     const libkineto::getLinkedActivityCallback& find_on_host) {
  Activity activity = slice(record, activity_type(record.kind), name_of(record));
  add_arguments(record, activity);
  activity.id = record.correlation;
  if (record.operator_id != 0) activity.linked = find_on_host(static_cast<int>(record.operator_id));
  if (record.has_flow) {
    activity.flow.id = record.correlation;
    activity.flow.type = libkineto::kLinkAsyncCpuGpu;
    activity.flow.start = record.kind == RecordKind::call;
  }
  return activity;
}

/// The device's own record of a wait, which has its call's timing. It has no id: Kineto would print
/// that as its `External id`, and PyTorch count it as device time.
Activity to_wait(Record call, const char* name) {
  call.row = {.pid = call.device, .tid = call.stream};
  Activity activity = slice(call, wait_type, name);
  activity.addMetadata("correlation", call.correlation);
  activity.addMetadata("device", call.device);
  activity.addMetadata("stream", call.stream);
  activity.addMetadataQuoted("cuda_sync_kind", name);
  if (call.api == Api::stream_synchronize) return activity;
  activity.addMetadata("wait_on_stream", call.source.stream);
  activity.addMetadata("wait_on_cuda_event_id", call.source.event);
  activity.addMetadata("wait_on_cuda_event_record_corr_id", call.source.correlation);
  return activity;
}

/// A counter takes its value as the kernel starts, and returns to zero as it ends.
void log_counters(const Record& kernel, const std::vector<Counter>& counters,
                  libkineto::ActivityLogger& logger) {
  Activity rise = slice(kernel, counter_type, "soft");
  Activity fall = rise;
  rise.endTime = kernel.time.start;
  fall.startTime = kernel.time.end;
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
  std::map<std::tuple<std::uint64_t, int, int>, Record> spans;
  for (const Record& record : records) {
    if (!record.is_work() || record.annotation_id == 0) continue;
    const std::tuple key(record.annotation_id, record.row.pid, record.row.tid);
    Interval& span = spans.try_emplace(key, record).first->second.time;
    span = {std::min(span.start, record.time.start), std::max(span.end, record.time.end)};
  }
  for (const auto& [key, span] : spans) {
    const auto id = static_cast<int>(span.annotation_id);
    const libkineto::ITraceActivity* annotation = find_on_host(id);
    if (annotation == nullptr) continue;
    Activity activity = slice(span, ActivityType::GPU_USER_ANNOTATION, annotation->name());
    activity.id = id;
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
    if (!selection.types.contains(activity_type(record.kind))) continue;
    logger.handleGenericActivity(to_activity(record, find_on_host));
    // PyTorch cannot ask a PrivateUse1 device for waits, so they come with the calls.
    if (const char* name = wait_name_of(record)) {
      logger.handleGenericActivity(to_wait(record, name));
    }
    if (record.kind == RecordKind::kernel && !selection.counters.empty()) {
      log_counters(record, selection.counters, logger);
    }
  }
  if (selection.types.contains(ActivityType::GPU_USER_ANNOTATION)) {
    log_annotations(records, find_on_host, logger);
  }
}

}  // namespace softdev
