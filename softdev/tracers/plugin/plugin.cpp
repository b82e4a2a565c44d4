// The profiler that Kineto drives: one session for each recording.

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

#include <libkineto.h>
#include <output_base.h>
#include <torch/csrc/profiler/standalone/privateuse1_profiler.h>

#include "tracers/faults.hpp"
#include "tracers/plugin/activities.hpp"
#include "tracers/plugin/names.hpp"
#include "tracers/plugin/recording.hpp"
#include "tracing/tracer.hpp"

namespace softdev {
namespace {

using libkineto::ActivityType;

libkineto::DeviceInfo device_row(int device) {
  return {device, libkineto::kExceedMaxPid + device, "soft", "GPU " + std::to_string(device)};
}

/// The Kineto of PyTorch 2.12 has a constructor, which takes the fields in another order.
template <class ResourceInfo>
ResourceInfo stream_row(int device, int stream) {
  const std::string name = "stream " + std::to_string(stream);
  if constexpr (std::is_aggregate_v<ResourceInfo>) {
    return {.id = stream, .sortIndex = stream, .deviceId = device, .name = name};
  } else {
    return {device, stream, stream, name};
  }
}

/// Records from its creation, as CUPTI does: work queued in a warm-up may run inside the window.
class Session final : public libkineto::IActivityProfilerSession {
 public:
  explicit Session(Selection selection) : selection_(std::move(selection)) { recording_starts(); }
  ~Session() override { recording_->close(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void start() override { recording_->clear(); }
  void stop() override {
    recording_->close();
    recording_stops();
  }
  // NOLINTNEXTLINE(*-override): the Kineto of PyTorch 2.12 has no such method.
  void toggleCollectionDynamic(bool enable) { recording_->set_paused(!enable); }

  void pushCorrelationId(std::uint64_t id) override { recording_->enter(Scope::op, id); }
  void pushUserCorrelationId(std::uint64_t id) override {
    recording_->enter(Scope::annotation, id);
  }
  void popCorrelationId() override { recording_->leave(Scope::op); }
  void popUserCorrelationId() override { recording_->leave(Scope::annotation); }

  void processTrace(libkineto::ActivityLogger& logger) override {
    processTrace(logger, [](int) { return nullptr; }, 0, std::numeric_limits<std::int64_t>::max());
  }

  void processTrace(libkineto::ActivityLogger& logger,
                    libkineto::getLinkedActivityCallback find_on_host, std::int64_t window_start,
                    std::int64_t window_end) override {
    const Records records = recording_->finish(window_start, window_end);
    for (const Record& record : records) {
      if (record.is_work()) busy_rows_.emplace(record.device, record.row.tid);
    }
    log_records(records, selection_, find_on_host, logger);
    // Kineto asks a plugin about only one device.
    for (int device = 1; device < device_count; ++device) {
      logger.handleDeviceInfo(device_row(device), window_start);
    }
  }

  std::unique_ptr<libkineto::DeviceInfo> getDeviceInfo() override {
    return std::make_unique<libkineto::DeviceInfo>(device_row(0));
  }

  std::vector<libkineto::ResourceInfo> getResourceInfos() override {
    std::vector<libkineto::ResourceInfo> rows;
    rows.reserve(busy_rows_.size());
    for (const auto& [device, stream] : busy_rows_) {
      rows.push_back(stream_row<libkineto::ResourceInfo>(device, stream));
    }
    return rows;
  }

  std::string getDeviceProperties() override {
    std::string entries;
    for (int device = 0; device < device_count; ++device) {
      entries += (device == 0 ? R"({"id": )" : R"(, {"id": )") + std::to_string(device) +
                 R"(, "name": ")" + device_name + R"("})";
    }
    return entries;
  }

  /// Says so in the trace, lest it be taken for a real defect.
  std::unordered_map<std::string, std::string> getMetadata() override {
    return {{"soft_fault", '"' + injected_faults() + '"'}};
  }

  std::vector<std::string> errors() override { return {}; }
  /// The logger has copied every activity.
  std::unique_ptr<libkineto::CpuTraceBuffer> getTraceBuffer() override { return nullptr; }

 private:
  Selection selection_;
  std::shared_ptr<Recording> recording_ = Recording::open();
  std::set<std::pair<int, int>> busy_rows_;
};

class Profiler final : public libkineto::IActivityProfiler {
 public:
  const std::string& name() const override { return name_; }
  const std::set<ActivityType>& availableActivities() const override { return types_; }

  std::unique_ptr<libkineto::IActivityProfilerSession> configure(
      const std::set<ActivityType>& types, const libkineto::Config& config) override {
    // PyTorch asks for runtime calls even when only the CPU is profiled.
    const bool wants_device = std::ranges::any_of(types_, [&](ActivityType type) {
      return type != ActivityType::PRIVATEUSE1_RUNTIME && types.contains(type);
    });
    if (!wants_device) return nullptr;
    return std::make_unique<Session>(
        Selection{.types = types, .counters = requested_counters(config.getCustomConfig())});
  }

  std::unique_ptr<libkineto::IActivityProfilerSession> configure(
      std::int64_t /*start_ms*/, std::int64_t /*duration_ms*/, const std::set<ActivityType>& types,
      const libkineto::Config& config) override {
    return configure(types, config);
  }

 private:
  std::string name_ = "soft";
  std::set<ActivityType> types_{ActivityType::PRIVATEUSE1_RUNTIME, ActivityType::CONCURRENT_KERNEL,
                                ActivityType::GPU_MEMCPY, ActivityType::GPU_MEMSET,
                                ActivityType::GPU_USER_ANNOTATION};
};

REGISTER_PRIVATEUSE1_PROFILER(Profiler);

}  // namespace
}  // namespace softdev
