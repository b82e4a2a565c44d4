#pragma once

// A tool registers once, and only then may it make contexts and give them services.

#include <atomic>
#include <deque>
#include <map>
#include <set>

#include "tracers/rocprofiler/buffer.hpp"

namespace softdev::rocm {

struct Operations {
  std::set<Operation> chosen;  ///< Empty for all.

  bool include(Operation operation) const { return chosen.empty() || chosen.contains(operation); }
};

struct CallbackService {
  Operations operations;
  rocprofiler_callback_tracing_cb_t callback;
  void* data;
};

struct BufferService {
  Operations operations;
  Buffer* buffer;
};

struct Context {
  rocprofiler_context_id_t id{};
  std::atomic<bool> active = false;
  std::map<rocprofiler_callback_tracing_kind_t, CallbackService> callbacks;
  std::map<rocprofiler_buffer_tracing_kind_t, BufferService> buffers;

  bool wants(rocprofiler_callback_tracing_kind_t kind, Operation operation) const {
    const auto found = callbacks.find(kind);
    return found != callbacks.end() && found->second.operations.include(operation);
  }
  /// Calls the tool, if it asked for such records.
  void call_back(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t& data) const;
  /// Whether it follows the device, as against only learning the names of kernels.
  bool traces() const {
    return !buffers.empty() || callbacks.contains(ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API);
  }
};

constexpr std::size_t most_contexts = 32;

/// As HIP starts, it registers the tool that it finds. No tool can register later.
void start_hip();

/// Once HIP has started, only their `active` changes.
const std::deque<Context>& contexts();

}  // namespace softdev::rocm
