#include "tracers/plugin/entries.hpp"

#include <cstdlib>

#include "tracers/journal.hpp"
#include "tracers/plugin/names.hpp"
#include "tracing/tracer.hpp"

namespace softdev {

void journal_record(const Record& record) {
  if (record.kind == RecordKind::marker) return;
  Entry entry(type_of(record), name_of(record), record);
  if (record.stream != no_stream) entry.set("stream", record.stream);
  if (record.place.graph != 0)
    entry.set("graph", record.place.graph).set("node", record.place.node);
  if (record.kind == RecordKind::kernel) {
    entry.set("cpu_ns", record.cpu_ns).set("flops", record.flops);
    entry.set("operand_bytes", record.bytes);
  }
  entry.write();

  const char* const name = wait_name_of(record);
  if (name == nullptr) return;
  const bool is_stream_sync = record.api == Api::stream_synchronize;
  Entry wait(is_stream_sync ? "stream-sync" : "wait", name, record);
  wait.set("stream", record.stream).set("row", std::abs(record.stream));
  wait.set("event", record.source.event).set("source_stream", record.source.stream);
  wait.set("source_correlation", record.source.correlation).write();
}

void journal_machine() {
  Entry("library").write();
  for (int device = 0; device < device_count; ++device) {
    Entry("device", device_name).set("device", device).write();
  }
}

}  // namespace softdev
