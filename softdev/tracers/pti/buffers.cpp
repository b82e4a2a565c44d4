#include "tracers/pti/buffers.hpp"

#include <cstring>
#include <utility>

#include <unistd.h>

namespace softdev::xpu {
namespace {

constexpr std::size_t largest_record = sizeof(pti_view_record_memory_copy_p2p);
static_assert(largest_record >= sizeof(pti_view_record_kernel));

/// 0 for a kind that has no records.
std::size_t record_size(pti_view_kind kind) {
  static const auto* const sizes = new std::map<pti_view_kind, std::size_t>{
      {PTI_VIEW_DEVICE_GPU_KERNEL, sizeof(pti_view_record_kernel)},
      {PTI_VIEW_DEVICE_GPU_MEM_COPY, sizeof(pti_view_record_memory_copy)},
      {PTI_VIEW_DEVICE_GPU_MEM_COPY_P2P, sizeof(pti_view_record_memory_copy_p2p)},
      {PTI_VIEW_DEVICE_GPU_MEM_FILL, sizeof(pti_view_record_memory_fill)},
      {PTI_VIEW_DEVICE_SYNCHRONIZATION, sizeof(pti_view_record_synchronization)},
      {PTI_VIEW_RUNTIME_API, sizeof(pti_view_record_api)},
      {PTI_VIEW_DRIVER_API, sizeof(pti_view_record_api)},
      {PTI_VIEW_EXTERNAL_CORRELATION, sizeof(pti_view_record_external_correlation)},
      {PTI_VIEW_COLLECTION_OVERHEAD, sizeof(pti_view_record_overhead)}};
  return sizes->contains(kind) ? sizes->at(kind) : 0;
}

}  // namespace

bool Buffers::Buffer::is_full() const { return data == nullptr || size - used < largest_record; }

pti_result Buffers::set_callbacks(pti_fptr_buffer_requested request,
                                  pti_fptr_buffer_completed complete) {
  if (request == nullptr || complete == nullptr) return PTI_ERROR_BAD_ARGUMENT;
  Buffer first;
  request(&first.data, &first.size);
  if (first.is_full()) {
    complete(first.data, first.size, 0);
    return PTI_ERROR_BAD_ARGUMENT;
  }
  const std::scoped_lock lock(mutex_);
  request_ = request;
  complete_ = complete;
  Buffer& own = by_thread_[static_cast<std::uint32_t>(gettid())];
  give_back(own);
  own = first;
  return PTI_SUCCESS;
}

bool Buffers::has_callbacks() const {
  const std::scoped_lock lock(mutex_);
  return request_ != nullptr;
}

void Buffers::insert_bytes(std::span<const std::byte> record, std::uint32_t thread) {
  const std::scoped_lock lock(mutex_);
  Buffer& buffer = by_thread_[thread];
  if (buffer.data == nullptr) request_(&buffer.data, &buffer.size);
  // Otherwise the record is dropped, and nothing counts it.
  if (buffer.data != nullptr && buffer.size - buffer.used >= record.size()) {
    std::memcpy(buffer.data + buffer.used, record.data(), record.size());
    buffer.used += record.size();
  }
  if (buffer.is_full()) give_back(buffer);
}

void Buffers::flush() {
  const std::scoped_lock lock(mutex_);
  for (auto& each : by_thread_) give_back(each.second);
}

void Buffers::give_back(Buffer& buffer) {
  const Buffer full = std::exchange(buffer, {});
  if (full.data != nullptr) complete_(full.data, full.size, full.used);
}

Buffers& buffers() {
  static auto* const instance = new Buffers;  // Tools flush as the process exits.
  return *instance;
}

#pragma GCC visibility push(default)
extern "C" {

pti_result ptiViewSetCallbacks(pti_fptr_buffer_requested fptr_bufferRequested,
                               pti_fptr_buffer_completed fptr_bufferCompleted) {
  return buffers().set_callbacks(fptr_bufferRequested, fptr_bufferCompleted);
}

pti_result ptiFlushAllViews() {
  buffers().flush();
  return PTI_SUCCESS;
}

pti_result ptiViewGetNextRecord(uint8_t* buffer, size_t valid_bytes,
                                pti_view_record_base** record) {
  if (record == nullptr) return PTI_ERROR_BAD_ARGUMENT;
  if (buffer == nullptr) return PTI_STATUS_END_OF_BUFFER;
  std::uint8_t* next = buffer;
  if (*record != nullptr) {
    const std::size_t size = record_size((*record)->_view_kind);
    if (size == 0) return PTI_ERROR_BAD_ARGUMENT;
    next = reinterpret_cast<std::uint8_t*>(*record) + size;
  }
  if (next >= buffer + valid_bytes) return PTI_STATUS_END_OF_BUFFER;
  *record = reinterpret_cast<pti_view_record_base*>(next);
  return PTI_SUCCESS;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace softdev::xpu
