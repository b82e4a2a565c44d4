#pragma once

#include <cstddef>
#include <mutex>
#include <variant>
#include <vector>

#include "tracers/rocprofiler/sdk.hpp"

namespace softdev::rocm {

/// Keeps the records of work until they reach the watermark, or the tool flushes them.
class Buffer {
 public:
  using Entry = std::variant<rocprofiler_buffer_tracing_kernel_dispatch_record_t,
                             rocprofiler_buffer_tracing_memory_copy_record_t>;

  struct Settings {
    rocprofiler_context_id_t context;
    rocprofiler_buffer_id_t id;
    std::size_t size;
    std::size_t watermark;
    rocprofiler_buffer_policy_t policy;
    rocprofiler_buffer_tracing_cb_t callback;
    void* data;
  };

  explicit Buffer(const Settings& settings) : settings_(settings) {}

  void add(const Entry& entry);
  void flush();

 private:
  void deliver();

  Settings settings_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::size_t used_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace softdev::rocm
