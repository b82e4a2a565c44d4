#include "tracers/rocprofiler/entries.hpp"

#include <algorithm>
#include <string>

#include "tracers/journal.hpp"
#include "tracers/rocprofiler/calls.hpp"
#include "tracers/rocprofiler/work.hpp"
#include "tracing/tracer.hpp"

namespace softdev::rocm {
namespace {

bool is_copy_call(Api api) { return api == Api::memcpy || api == Api::memcpy_async; }

/// A tool learns these from the arguments of the call, which a graph's nodes have none of.
void add_arguments(Entry& entry, const Record& record) {
  if (!launches_kernel(record.api)) return;
  const Geometry size(record);
  const auto extent = [](rocprofiler_dim3_t of) {
    return Shape::Extent{static_cast<int>(of.x), static_cast<int>(of.y), static_cast<int>(of.z)};
  };
  entry.set("grid", extent(record.api == Api::launch_kernel_ex ? size.threads() : size.blocks));
  entry.set("block", extent(size.block)).set("shared_bytes", size.shared_bytes);
}

}  // namespace

void journal_call(Record call) {
  // The tool times a call itself, in those callbacks.
  call.wall.start.earliest = call.wall.called;
  call.wall.end.latest = wall_clock();
  const HipCall& hip = *std::ranges::find(hip_calls(), call.api, &HipCall::api);
  Entry entry("call", hip.name, call);
  add_arguments(entry.set("id", hip.operation), call);
  if (is_copy_call(call.api)) {
    entry.set("copied", call.bytes).set("kind", std::to_string(memcpy_kind_of(call)));
  }
  entry.write();
}

void journal_work(const Record& work) {
  const char* const kernel = kernel_of(work);
  Entry entry(kernel == nullptr ? "copy" : "kernel",
              kernel == nullptr ? "" : demangled(symbol_of(kernel)), work);
  add_arguments(entry, work);
  if (is_copy_call(work.api)) entry.set("copied", work.bytes);
  if (kernel == nullptr) {
    // The host's agent is the first of its type, as GPU 0 is.
    entry.set("agent", work.to.memory == Memory::device ? work.to.device : 0);
  } else {
    entry.set("queue", queue_of(work).handle);
  }
  entry.write();
}

}  // namespace softdev::rocm
