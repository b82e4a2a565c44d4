#include "tracers/plugin/names.hpp"

namespace softdev {
namespace {

const char* call_name(Api api) {
  switch (api) {
    case Api::launch_graph: return "softGraphLaunch";
    case Api::memcpy: return "softMemcpy";
    case Api::memcpy_async: return "softMemcpyAsync";
    case Api::memset_async: return "softMemsetAsync";
    case Api::stream_synchronize: return "softStreamSynchronize";
    case Api::device_synchronize: return "softDeviceSynchronize";
    case Api::event_record: return "softEventRecord";
    case Api::stream_wait_event: return "softStreamWaitEvent";
    case Api::event_synchronize: return "softEventSynchronize";
    case Api::event_query: return "softEventQuery";
    case Api::begin_capture: return "softStreamBeginCapture";
    case Api::end_capture: return "softStreamEndCapture";
    default: return "softLaunchKernel";
  }
}

std::string memory_name(const Endpoint& end) {
  if (end.memory == Memory::device) return "Device";
  return end.memory == Memory::pinned ? "Pinned" : "Pageable";
}

std::string copy_direction(const Record& copy) {
  if (copy.from.memory != Memory::device) return "HtoD";
  if (copy.to.memory != Memory::device) return "DtoH";
  return copy.is_peer_copy() ? "PtoP" : "DtoD";
}

}  // namespace

std::string name_of(const Record& record) {
  switch (record.kind) {
    case RecordKind::call: return call_name(record.api);
    case RecordKind::memset: return "Memset (Device)";
    case RecordKind::copy:
      return "Memcpy " + copy_direction(record) + " (" + memory_name(record.from) + " -> " +
             memory_name(record.to) + ")";
    default: return record.name;
  }
}

const char* wait_name_of(const Record& record) {
  if (record.api == Api::stream_synchronize) return "Stream Sync";
  if (record.source.event < 0) return nullptr;
  if (record.api == Api::stream_wait_event) return "Stream Wait Event";
  return record.api == Api::event_synchronize ? "Event Sync" : nullptr;
}

}  // namespace softdev
