#include "trace/perfetto/gpu_events.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "trace/perfetto/pytorch.hpp"
#include "trace/perfetto/schema.hpp"

namespace tracevet::trace::perfetto {
namespace {

using schema::RenderStage;

Value extent_of(const Message& size) {
  return {JsonType::array, 0,
          fmt::format("[{},{},{}]", size.number(1).value_or(1), size.number(2).value_or(1),
                      size.number(3).value_or(1))};
}

NamedValue compute_arg_of(const Message& arg, const IncrementalState& state) {
  using schema::ComputeArg;
  const auto iid = arg.number(ComputeArg::name_iid);
  std::string key = iid ? state.compute_arg_names[*iid] : text_of(arg, ComputeArg::name);
  for (const auto field : {ComputeArg::int_value, ComputeArg::uint_value}) {
    if (const auto number = arg.signed_number(field)) return {key, Value::integer(*number)};
  }
  if (const auto real = arg.real(ComputeArg::double_value)) return {key, Value::real(*real)};
  return {std::move(key), Value::string(text_of(arg, ComputeArg::string_value))};
}

Args args_of(const Message& stage, const IncrementalState& state) {
  Args args;
  stage.for_each_message(RenderStage::extra_data, [&](const Message& data) {
    std::string key = text_of(data, schema::ExtraData::name);
    std::string text = text_of(data, schema::ExtraData::value);
    // All values are text here. A process group's name is a number that stays so.
    Value value =
        key.ends_with("Name") ? Value::string(std::move(text)) : Value::spelled(std::move(text));
    args.push_back({std::move(key), std::move(value)});
  });
  if (!stage.has(RenderStage::launch)) return args;

  using schema::KernelLaunch;
  const Message launch = stage.message(RenderStage::launch);
  args.push_back({"grid", extent_of(launch.message(KernelLaunch::grid_size))});
  args.push_back({"block", extent_of(launch.message(KernelLaunch::workgroup_size))});
  launch.for_each_message(KernelLaunch::args,
                          [&](const Message& arg) { args.push_back(compute_arg_of(arg, state)); });
  return args;
}

std::optional<std::string> own_name_of(const Message& stage, const IncrementalState& state) {
  if (const auto iid = stage.number(RenderStage::name_iid)) return state.names[*iid];
  if (stage.has(RenderStage::name)) return text_of(stage, RenderStage::name);
  if (const auto iid = stage.number(RenderStage::kernel_iid)) return state.kernels[*iid];
  return std::nullopt;
}

}  // namespace

void GpuEventReader::learn_specifications(const Message& specifications) {
  const auto fill = [&](InternedTable<GpuSpecification>& table, std::uint32_t field) {
    std::uint64_t index = 0;
    specifications.for_each_message(field, [&](const Message& description) {
      table.define(index++, {text_of(description, schema::ExtraData::name)});
    });
  };
  fill(listed_queues_, schema::Specifications::hw_queues);
  fill(listed_stages_, schema::Specifications::stages);
}

TrackId GpuEventReader::track_of(std::int64_t gpu, const std::string& tid, const std::string& queue,
                                 std::uint64_t offset) {
  const std::string pid = std::to_string(gpu);
  if (named_gpus_.insert(gpu).second) {
    drafts_.add_metadata("process_name", drafts_.tracks.at_row(pid, "0"), offset,
                         {"name", Value::string("GPU " + pid)});
  }
  const TrackId id = drafts_.tracks.at_row(pid, tid);
  if (!std::exchange(drafts_.tracks[id].is_described, true))
    drafts_.add_metadata("thread_name", id, offset, {"name", Value::string(queue)});
  return id;
}

void GpuEventReader::read_render_stage(const Packet& packet) {
  const Message stage = packet.message.message(schema::TracePacket::gpu_render_stage_event);
  learn_specifications(stage.message(RenderStage::specifications));
  if (stage.has(RenderStage::specifications) && !stage.has(RenderStage::event_id)) return;

  const auto specification = [&](std::uint32_t interned, std::uint32_t listed,
                                 const InternedTable<GpuSpecification>& list) {
    if (const auto iid = stage.number(interned)) return packet.state.gpu_specifications[*iid];
    const auto index = stage.number(listed);
    return index ? list[*index] : GpuSpecification();
  };
  const GpuSpecification queue =
      specification(RenderStage::hw_queue_iid, RenderStage::hw_queue_id, listed_queues_);
  const GpuSpecification sort =
      specification(RenderStage::stage_iid, RenderStage::stage_id, listed_stages_);
  pytorch::Work work{.category = sort.name,
                     .name = own_name_of(stage, packet.state).value_or(sort.name),
                     .tid = queue.name,
                     .args = args_of(stage, packet.state)};
  if (packet.writer == Writer::pytorch) pytorch::restore_work(work);
  if (sort.is_compute) work.category = "kernel";

  const std::int64_t gpu = stage.signed_number(RenderStage::gpu_id).value_or(0);
  const TrackId track = track_of(gpu, work.tid, queue.name, packet.offset);
  const std::int64_t duration = stage.signed_number(RenderStage::duration).value_or(0);
  const std::vector<std::uint64_t> awaited = stage.numbers(RenderStage::event_wait_ids);
  const auto stage_id = stage.number(RenderStage::event_id);

  const EventId id =
      drafts_.add({'X', work.category, work.name, track, packet.time, packet.offset}, work.args);
  drafts_[id].set_duration(duration);
  stages_.push_back(id);
  if (stage_id) flows_.add_stage(*stage_id, id);
  for (const std::uint64_t earlier : awaited) flows_.add_wait(id, earlier);
}

void GpuEventReader::read_counters(const Packet& packet) {
  using schema::GpuCounter;
  using schema::GpuCounterEvent;
  const Message event = packet.message.message(schema::TracePacket::gpu_counter_event);
  listed_counters_.add(event.message(GpuCounterEvent::descriptor));
  const auto iid = event.number(GpuCounterEvent::descriptor_iid);
  const GpuCounterSet& counters = iid ? packet.state.gpu_counters[*iid] : listed_counters_;
  const std::int64_t gpu = event.signed_number(GpuCounterEvent::gpu_id).value_or(counters.gpu);

  const TrackId track = drafts_.tracks.at_row(fmt::format("GPU {} Counters", gpu), "");
  event.for_each_message(GpuCounterEvent::counters, [&](const Message& sample) {
    const auto whole = sample.signed_number(GpuCounter::int_value);
    const double real = sample.real(GpuCounter::double_value).value_or(0);
    drafts_.add({'C', std::nullopt, counters.names[sample.number(GpuCounter::id).value_or(0)],
                 track, packet.time, packet.offset},
                {{"", whole ? Value::integer(*whole) : Value::real(real)}});
  });
}

}  // namespace tracevet::trace::perfetto
