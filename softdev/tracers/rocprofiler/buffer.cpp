#include "tracers/rocprofiler/buffer.hpp"

#include <utility>

namespace softdev::rocm {

void Buffer::add(const Entry& entry) {
  const std::size_t size = std::visit([](const auto& record) { return sizeof record; }, entry);
  const std::scoped_lock lock(mutex_);
  if (used_ + size > settings_.size) {
    if (settings_.policy != ROCPROFILER_BUFFER_POLICY_LOSSLESS || size > settings_.size) {
      ++dropped_;
      return;
    }
    deliver();
  }
  entries_.push_back(entry);
  used_ += size;
  if (used_ >= settings_.watermark) deliver();
}

void Buffer::flush() {
  const std::scoped_lock lock(mutex_);
  deliver();
}

void Buffer::deliver() {
  if (entries_.empty()) return;
  // The records are freed as the callback returns, so a tool must not keep pointers to them.
  std::vector<Entry> entries = std::exchange(entries_, {});
  used_ = 0;

  std::vector<rocprofiler_record_header_t> headers(entries.size());
  std::vector<rocprofiler_record_header_t*> pointers;
  for (Entry& entry : entries) {
    rocprofiler_record_header_t& header = headers[pointers.size()];
    header.category = ROCPROFILER_BUFFER_CATEGORY_TRACING;
    header.kind = std::visit([](const auto& record) { return record.kind; }, entry);
    header.payload = std::visit([](auto& record) -> void* { return &record; }, entry);
    pointers.push_back(&header);
  }
  settings_.callback(settings_.context, settings_.id, pointers.data(), pointers.size(),
                     settings_.data, dropped_);
}

}  // namespace softdev::rocm
