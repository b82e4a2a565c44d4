#pragma once

// The numbers of the fields that are read, from Perfetto's perfetto_trace.proto.

#include <cstdint>

namespace tracevet::trace::perfetto::schema {

using Number = std::uint32_t;

/// The one field of a whole trace.
constexpr Number packet = 1;

struct TracePacket {
  static constexpr Number clock_snapshot = 6;
  static constexpr Number timestamp = 8;
  static constexpr Number sequence_id = 10;
  static constexpr Number track_event = 11;
  static constexpr Number interned_data = 12;
  static constexpr Number sequence_flags = 13;
  static constexpr Number incremental_state_cleared = 41;
  static constexpr Number previous_packet_dropped = 42;
  static constexpr Number compressed_packets = 50;
  static constexpr Number gpu_counter_event = 52;
  static constexpr Number gpu_render_stage_event = 53;
  static constexpr Number timestamp_clock_id = 58;
  static constexpr Number defaults = 59;
  static constexpr Number track_descriptor = 60;
  static constexpr Number machine_id = 98;
  static constexpr Number zstd_compressed_packets = 133;
};

struct PacketDefaults {
  static constexpr Number track_event_defaults = 11;
  static constexpr Number timestamp_clock_id = 58;
};

struct ClockSnapshot {
  static constexpr Number clocks = 1;
  static constexpr Number primary_trace_clock = 2;
};

struct Clock {
  static constexpr Number id = 1;
  static constexpr Number timestamp = 2;
  static constexpr Number is_incremental = 3;
  static constexpr Number unit_multiplier_ns = 4;
};

struct InternedData {
  static constexpr Number event_categories = 1;
  static constexpr Number event_names = 2;
  static constexpr Number annotation_names = 3;
  static constexpr Number gpu_specifications = 24;
  static constexpr Number annotation_strings = 29;
  static constexpr Number gpu_counter_descriptors = 47;
  static constexpr Number compute_kernels = 1000;
  static constexpr Number compute_arg_names = 1001;
};

/// The entries of all tables of interned data.
struct Interned {
  static constexpr Number iid = 1;
  static constexpr Number name = 2;
  static constexpr Number demangled_name = 3;
  static constexpr Number stage_category = 4;
  static constexpr Number counter_descriptor = 2;
  static constexpr Number gpu_id = 3;
};

struct TrackDescriptor {
  static constexpr Number uuid = 1;
  static constexpr Number name = 2;
  static constexpr Number process = 3;
  static constexpr Number thread = 4;
  static constexpr Number parent_uuid = 5;
  static constexpr Number counter = 8;
  static constexpr Number static_name = 10;
};

struct ProcessDescriptor {
  static constexpr Number pid = 1;
  static constexpr Number name = 6;
  static constexpr Number labels = 8;
};

struct ThreadDescriptor {
  static constexpr Number pid = 1;
  static constexpr Number tid = 2;
  static constexpr Number name = 5;
};

struct CounterDescriptor {
  static constexpr Number is_incremental = 5;
};

struct TrackEvent {
  static constexpr Number category_iids = 3;
  static constexpr Number annotations = 4;
  static constexpr Number legacy_event = 6;
  static constexpr Number type = 9;
  static constexpr Number name_iid = 10;
  static constexpr Number track_uuid = 11;
  static constexpr Number timestamp_absolute_us = 16;
  static constexpr Number categories = 22;
  static constexpr Number name = 23;
  static constexpr Number counter_value = 30;
  static constexpr Number flow_ids_old = 36;
  static constexpr Number terminating_flow_ids_old = 42;
  static constexpr Number double_counter_value = 44;
  static constexpr Number flow_ids = 47;
  static constexpr Number terminating_flow_ids = 48;
  static constexpr Number gpu_correlation = 3000;
};

struct LegacyEvent {
  static constexpr Number name_iid = 1;
  static constexpr Number phase = 2;
  static constexpr Number duration_us = 3;
  static constexpr Number unscoped_id = 6;
  static constexpr Number local_id = 10;
  static constexpr Number global_id = 11;
  static constexpr Number bind_to_enclosing = 12;
  static constexpr Number pid_override = 18;
  static constexpr Number tid_override = 19;
};

struct GpuCorrelation {
  static constexpr Number event_ids = 1;
};

struct Annotation {
  static constexpr Number name_iid = 1;
  static constexpr Number bool_value = 2;
  static constexpr Number uint_value = 3;
  static constexpr Number int_value = 4;
  static constexpr Number double_value = 5;
  static constexpr Number string_value = 6;
  static constexpr Number pointer_value = 7;
  static constexpr Number legacy_json_value = 9;
  static constexpr Number name = 10;
  static constexpr Number dict_entries = 11;
  static constexpr Number array_values = 12;
  static constexpr Number string_value_iid = 17;
};

struct RenderStage {
  static constexpr Number event_id = 1;
  static constexpr Number duration = 2;
  static constexpr Number hw_queue_id = 3;
  static constexpr Number stage_id = 4;
  static constexpr Number extra_data = 6;
  static constexpr Number specifications = 7;
  static constexpr Number gpu_id = 11;
  static constexpr Number hw_queue_iid = 13;
  static constexpr Number stage_iid = 14;
  static constexpr Number name = 17;
  static constexpr Number event_wait_ids = 18;
  static constexpr Number kernel_iid = 19;
  static constexpr Number name_iid = 20;
  static constexpr Number launch = 21;
};

struct Specifications {
  static constexpr Number hw_queues = 2;
  static constexpr Number stages = 3;
};

struct ExtraData {
  static constexpr Number name = 1;
  static constexpr Number value = 2;
};

struct KernelLaunch {
  static constexpr Number grid_size = 1;
  static constexpr Number workgroup_size = 2;
  static constexpr Number args = 3;
};

struct ComputeArg {
  static constexpr Number name_iid = 1;
  static constexpr Number name = 2;
  static constexpr Number int_value = 3;
  static constexpr Number uint_value = 4;
  static constexpr Number double_value = 5;
  static constexpr Number string_value = 6;
};

struct GpuCounterEvent {
  static constexpr Number descriptor = 1;
  static constexpr Number counters = 2;
  static constexpr Number gpu_id = 3;
  static constexpr Number descriptor_iid = 4;
};

struct GpuCounterDescriptor {
  static constexpr Number specs = 1;
};

/// A counter's specification, and its sample.
struct GpuCounter {
  static constexpr Number id = 1;
  static constexpr Number name = 2;
  static constexpr Number int_value = 2;
  static constexpr Number double_value = 3;
};

}  // namespace tracevet::trace::perfetto::schema
