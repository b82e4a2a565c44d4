#include "tracers/pti/work.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "tracers/journal.hpp"
#include "tracers/pti/buffers.hpp"
#include "tracers/pti/views.hpp"

namespace softdev::xpu {
namespace {

/// In the order of `pti_view_memory_type`, by which `pti_view_memcpy_type` counts too.
constexpr std::array memory_names{"Host (User Allocated)", "Host (Driver Allocated)", "Device",
                                  "Shared"};
constexpr std::array copy_names{"M2M", "M2H", "M2D", "M2S", "H2M", "H2H", "H2D", "H2S",
                                "D2M", "D2H", "D2D", "D2S", "S2M", "S2H", "S2D", "S2S"};

const char* name_at(const auto& names, std::size_t index) {
  return index < names.size() ? names.at(index) : "INVALID";
}

pti_view_memory_type memory_type_of(Endpoint end) {
  if (end.memory == Memory::device) return PTI_VIEW_MEMORY_TYPE_DEVICE;
  return end.memory == Memory::pinned ? PTI_VIEW_MEMORY_TYPE_HOST : PTI_VIEW_MEMORY_TYPE_MEMORY;
}

// Records do not keep the steps of a launch, so how long before the start each came is made up, as
// are a kernel's source and SYCL's ids for it. No two of these numbers are alike.
constexpr std::int64_t task_lead = 4'400;
constexpr std::int64_t enqueue_lead = 3'030;
constexpr std::int64_t append_lead = 2'002;
constexpr std::int64_t submit_lead = 1'111;
constexpr const char* source_file = "kernels.cpp";
constexpr std::uint64_t source_line = 41;
constexpr std::uint64_t fill_value = 0;  // The device's only memset is `zero_`.
constexpr std::uint64_t node_of(const Record& kernel) { return kernel.serial + 1'000'000; }
constexpr std::uint32_t invocation_of(const Record& kernel) {
  return static_cast<std::uint32_t>(kernel.serial + 2'000'000);
}

constexpr const char* command_of(const Record& work) {
  return work.kind == RecordKind::memset ? "zeCommandListAppendMemoryFill(D)"
                                         : "zeCommandListAppendMemoryCopy";
}

class WorkRecords {
 public:
  WorkRecords(const Record& work, std::uint32_t thread) : work_(work), thread_(thread) {}

  void insert_kernel() const {
    pti_view_record_kernel record{};
    record._name = work_.name;
    record._source_file_name = source_file;
    record._source_line_number = source_line;
    record._sycl_node_id = node_of(work_);
    record._sycl_invocation_id = invocation_of(work_);
    record._kernel_id = work_.serial;
    record._sycl_task_begin_timestamp = before_start(task_lead);
    record._sycl_enqk_begin_timestamp = before_start(enqueue_lead);
    std::ranges::copy(uuid_of(work_.device), record._device_uuid);
    insert(record, PTI_VIEW_DEVICE_GPU_KERNEL);
  }

  void insert_fill() const {
    auto record = memory_record<pti_view_record_memory_fill>();
    record._value_for_set = fill_value;
    record._mem_type = PTI_VIEW_MEMORY_TYPE_DEVICE;
    std::ranges::copy(uuid_of(work_.device), record._device_uuid);
    insert(record, PTI_VIEW_DEVICE_GPU_MEM_FILL);
  }

  void insert_copy() const {
    auto record = copy_record<pti_view_record_memory_copy>();
    std::ranges::copy(uuid_of(work_.device), record._device_uuid);
    insert(record, PTI_VIEW_DEVICE_GPU_MEM_COPY);
  }

  /// These have a view of their own, which the view of copies does not include.
  void insert_peer_copy() const {
    auto record = copy_record<pti_view_record_memory_copy_p2p>();
    std::ranges::copy(uuid_of(work_.from.device), record._src_uuid);
    std::ranges::copy(uuid_of(work_.to.device), record._dst_uuid);
    insert(record, PTI_VIEW_DEVICE_GPU_MEM_COPY_P2P);
  }

 private:
  template <typename View>
  View memory_record() const {
    View record{};
    record._name = command_of(work_);
    record._mem_op_id = work_.serial;
    record._bytes = static_cast<std::uint64_t>(work_.bytes);
    return record;
  }

  template <typename View>
  View copy_record() const {
    auto record = memory_record<View>();
    record._mem_src = memory_type_of(work_.from);
    record._mem_dst = memory_type_of(work_.to);
    record._memcpy_type = static_cast<pti_view_memcpy_type>(
        (record._mem_src * memory_names.size()) + record._mem_dst);
    return record;
  }

  void insert(auto& record, pti_view_kind view) const {
    if (!is_enabled(view)) return;
    record._view_kind._view_kind = view;
    record._sycl_queue_id = queue_id_of(work_.device, work_.stream);
    record._queue_handle = make_handle<decltype(record._queue_handle)>(record._sycl_queue_id);
    record._context_handle =
        make_handle<decltype(record._context_handle)>(context_of(work_.device));
    record._correlation_id = static_cast<std::uint32_t>(work_.correlation);
    record._thread_id = thread_;
    record._append_timestamp = before_start(append_lead);
    record._submit_timestamp = before_start(submit_lead);
    record._start_timestamp = static_cast<std::uint64_t>(work_.time.start);
    record._end_timestamp = static_cast<std::uint64_t>(work_.time.end);
    buffers().insert(record, thread_);
  }

  std::uint64_t before_start(std::int64_t lead) const {
    return static_cast<std::uint64_t>(work_.measured.start - lead);
  }

  const Record& work_;
  std::uint32_t thread_;
};

}  // namespace

void insert_work(const Record& work, std::uint32_t thread) {
  const WorkRecords records(work, thread);
  if (work.kind == RecordKind::kernel) return records.insert_kernel();
  if (work.kind == RecordKind::memset) return records.insert_fill();
  return work.is_peer_copy() ? records.insert_peer_copy() : records.insert_copy();
}

void journal_work(const Record& work) {
  const bool is_peer_copy = work.kind == RecordKind::copy && work.is_peer_copy();
  const std::uint64_t queue = queue_id_of(work.device, work.stream);
  Entry entry(is_peer_copy ? "peer-copy" : type_of(work), work.name,
              timed_exactly(work, work.time));
  entry.set("id", work.serial).set("queue", queue).set("queue_handle", handle_text(queue));
  entry.set("context", handle_text(context_of(work.device)));
  const auto set_step = [&](const std::string& step, std::int64_t lead) {
    entry.set(step, work.time.start - lead).set(step + "_offset", -lead);
  };
  set_step("appended", append_lead);
  set_step("submitted", submit_lead);
  if (work.kind == RecordKind::kernel) {
    set_step("task_began", task_lead);
    set_step("enqueued", enqueue_lead);
    entry.set("file", source_file).set("line", source_line);
    entry.set("node", node_of(work)).set("invocation", invocation_of(work));
  } else {
    entry.set("command", command_of(work)).set("value", fill_value);
  }
  entry.write();
}

#pragma GCC visibility push(default)
extern "C" {

const char* ptiViewMemoryTypeToString(pti_view_memory_type type) {
  return name_at(memory_names, type);
}

const char* ptiViewMemcpyTypeToString(pti_view_memcpy_type type) {
  return name_at(copy_names, type);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::xpu
