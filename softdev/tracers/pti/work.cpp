#include "tracers/pti/work.hpp"

#include <algorithm>
#include <array>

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

class WorkRecords {
 public:
  WorkRecords(const Record& work, std::uint32_t thread) : work_(work), thread_(thread) {}

  void insert_kernel() const {
    pti_view_record_kernel record{};
    record._name = work_.name;
    record._source_file_name = "";
    record._kernel_id = work_.serial;
    record._sycl_task_begin_timestamp = record._sycl_enqk_begin_timestamp = appended_at_;
    std::ranges::copy(uuid_of(work_.device), record._device_uuid);
    insert(record, PTI_VIEW_DEVICE_GPU_KERNEL);
  }

  void insert_fill() const {
    auto record = memory_record<pti_view_record_memory_fill>("zeCommandListAppendMemoryFill(D)");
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
  View memory_record(const char* name) const {
    View record{};
    record._name = name;
    record._mem_op_id = work_.serial;
    record._bytes = static_cast<std::uint64_t>(work_.bytes);
    return record;
  }

  template <typename View>
  View copy_record() const {
    auto record = memory_record<View>("zeCommandListAppendMemoryCopy");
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
    record._context_handle = make_handle<decltype(record._context_handle)>(0);
    record._correlation_id = static_cast<std::uint32_t>(work_.correlation);
    record._thread_id = thread_;
    record._append_timestamp = record._submit_timestamp = appended_at_;
    record._start_timestamp = static_cast<std::uint64_t>(work_.time.start);
    record._end_timestamp = static_cast<std::uint64_t>(work_.time.end);
    buffers().insert(record, thread_);
  }

  const Record& work_;
  std::uint32_t thread_;
  /// Records do not keep the time of the launch, so work seems to start as it is appended.
  std::uint64_t appended_at_ = static_cast<std::uint64_t>(work_.measured.start);
};

}  // namespace

void insert_work(const Record& work, std::uint32_t thread) {
  const WorkRecords records(work, thread);
  if (work.kind == RecordKind::kernel) return records.insert_kernel();
  if (work.kind == RecordKind::memset) return records.insert_fill();
  const bool is_peer_copy = work.from.memory == Memory::device &&
                            work.to.memory == Memory::device && work.from.device != work.to.device;
  return is_peer_copy ? records.insert_peer_copy() : records.insert_copy();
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
