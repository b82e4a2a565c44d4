#include "trace/perfetto/pytorch.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "trace/perfetto/clocks.hpp"
#include "trace/perfetto/schema.hpp"
#include "util/sort.hpp"
#include "util/text.hpp"

namespace tracevet::trace::perfetto::pytorch {
namespace {

constexpr std::int64_t id_mask = 0x7FFF'FFFF;
constexpr std::string_view device_annotation = "gpu_user_annotation";

struct Stage {
  std::string_view name;
  std::string_view category;
  std::vector<std::string_view> zero_args;  ///< They are left out when they are 0.
};

const std::vector<Stage>& known_stages() {
  static const std::vector<Stage> stages{
      {"Kernel",
       "kernel",
       {"correlation", "registers per thread", "dynamic shared memory", "priority", "queued",
        "channel", "channel_type"}},
      {"Memcpy", "gpu_memcpy", {"correlation", "bytes", "channel", "channel_type"}},
      {"Memset",
       "gpu_memset",
       {"correlation", "bytes", "value", "memory kind", "channel", "channel_type"}},
      {"EventRecord", "graph_event_node", {"correlation"}},
      {"HostNode", "graph_host_node", {"correlation"}},
      {"Annotation", device_annotation, {}},
  };
  return stages;
}

/// Args with no other name are only for the viewer's panels.
void rename_args(Args& args) {
  static const std::map<std::string_view, std::string_view> names{
      {"device id", "device"},
      {"context id", "context"},
      {"stream id", "stream"},
      {"registers_per_thread", "registers per thread"},
      {"shared_mem_dynamic", "dynamic shared memory"},
      {"thread_count", ""},
      {"arch", ""},
      {"process_id", ""},
      {"process_name", ""}};
  for (NamedValue& arg : args) {
    if (const auto renamed = names.find(arg.key); renamed != names.end()) arg.key = renamed->second;
  }
  std::erase_if(args, [](const NamedValue& arg) { return arg.key.empty(); });
}

/// A queue is named "[007] stream 7". A graph's work may have been moved to another stream's.
void restore_stream(Work& work) {
  const auto stream = std::ranges::find(work.args, "stream", &NamedValue::key);
  if (stream == work.args.end() || stream->value.type != JsonType::integer) return;
  const std::int64_t own = stream->value.number;
  const std::string_view queue = work.tid;
  const std::int64_t lane =
      util::parse_integer(queue.starts_with('[') ? queue.substr(1, queue.find(']') - 1) : "")
          .value_or(own);
  stream->value.number = lane;
  if (lane != own) work.args.push_back({"original_stream", Value::integer(own)});
  work.tid = std::to_string(lane);
  if (lane < 0) work.tid.erase(0, 1);
}

/// The work that an annotation starts with. Both were rounded on their way through doubles.
EventId first_work(Drafts& drafts, std::span<const EventId> work, const Draft& annotation) {
  constexpr Nanoseconds slack = 4;
  constexpr std::size_t most_candidates = 64;
  const auto start_of = [&](EventId id) { return drafts[id].start; };
  work = {std::ranges::lower_bound(work, annotation.start - slack, {}, start_of),
          std::ranges::upper_bound(work, annotation.start + slack, {}, start_of)};
  work = work.first(std::min(work.size(), most_candidates));
  const auto on_track =
      std::ranges::find(work, annotation.track, [&](EventId id) { return drafts[id].track; });
  if (on_track != work.end()) return *on_track;
  return work.empty() ? no_event : work.front();
}

/// What the host did, as far as annotations on streams need it.
class HostSlices {
 public:
  HostSlices(Drafts& drafts, std::span<const EventId> stages) : drafts_(drafts) {
    for (EventId id = 0; id < drafts.size(); ++id) {
      if (drafts[id].phase != 'X' || std::ranges::binary_search(stages, id)) continue;
      const auto [category, name] = drafts.label_of(id);
      if (category == "user_annotation") annotations_.emplace(Key(name, drafts[id].start), id);
      if (drafts[id].correlation != 0) calls_.emplace(drafts[id].correlation, id);
    }
  }

  /// The innermost annotation of this name around a call, preferably on the call's thread.
  EventId annotation_around(std::int64_t correlation, std::string_view name) const {
    constexpr int most_tries = 64;
    const auto call = calls_.find(correlation);
    if (call == calls_.end()) return no_event;
    const Draft& launch = drafts_[call->second];
    EventId found = no_event;
    auto next = annotations_.upper_bound({name, launch.start});
    for (int tries = 0; tries < most_tries && next != annotations_.begin(); ++tries) {
      const auto& [key, id] = *--next;
      if (key.first != name) break;
      if (drafts_[id].end() < launch.start) continue;
      if (drafts_[id].track == launch.track) return id;
      if (found == no_event) found = id;
    }
    return found;
  }

 private:
  using Key = std::pair<std::string_view, Nanoseconds>;

  Drafts& drafts_;
  std::multimap<Key, EventId> annotations_;
  std::unordered_map<std::int64_t, EventId> calls_;
};

}  // namespace

std::optional<std::uint64_t> base_time(const Message& packet) {
  // It says that two clocks which really differ by decades both showed the packet's own time.
  const auto time = packet.number(schema::TracePacket::timestamp);
  std::vector<std::optional<std::uint64_t>> readings;
  packet.message(schema::TracePacket::clock_snapshot)
      .for_each_message(schema::ClockSnapshot::clocks, [&](const Message& clock) {
        readings.push_back(clock.number(schema::Clock::id));
        readings.push_back(clock.number(schema::Clock::timestamp));
      });
  const decltype(readings) expected{Clocks::boot_time, time, Clocks::realtime, time};
  return readings == expected ? time : std::nullopt;
}

std::int64_t pid_of(std::int64_t written) { return written == id_mask ? -1 : written; }

std::int64_t tid_of(std::int64_t written, std::string_view thread_name) {
  // The name has the whole number, as in "stream -1". JSON has it without its sign.
  const std::int64_t named =
      util::parse_integer(thread_name.substr(thread_name.rfind(' ') + 1)).value_or(0);
  return named < 0 && named >= -id_mask && (named & id_mask) == written ? -named : written;
}

std::optional<std::string_view> restore_slice(const Track& track, Args& args) {
  for (auto& [key, value] : args) {
    if (value.type == JsonType::string && value.text == "null") value = Value::null();
  }
  if (find_arg(args, "cuda_sync_kind") != nullptr) return "cuda_sync";
  return track.pid == "-1" ? std::optional<std::string_view>("overhead") : std::nullopt;
}

void restore_work(Work& work) {
  rename_args(work.args);
  restore_stream(work);
  const auto stage = std::ranges::find(known_stages(), work.category, &Stage::name);
  if (stage == known_stages().end()) return;
  work.category = stage->category;
  if (work.category == device_annotation) work.args.clear();
  if (work.category.starts_with("graph_"))  // These nodes run on no channel, though one is written.
    std::erase_if(work.args, [](const NamedValue& arg) { return arg.key.starts_with("channel"); });
  for (const std::string_view key : stage->zero_args) {
    if (find_arg(work.args, key) == nullptr)
      work.args.push_back({std::string(key), Value::integer(0)});
  }
  if (const Value* function = find_arg(work.args, "host fn"))
    work.name = fmt::format("{}: {}", stage->name, function->text);
}

void restore_external_ids(Drafts& drafts, std::span<const EventId> stages) {
  std::vector<EventId> annotations;
  std::vector<EventId> work;
  for (const EventId id : stages)
    (drafts.label_of(id).first == device_annotation ? annotations : work).push_back(id);
  if (annotations.empty()) return;

  util::sort_by(work, [&](EventId id) { return drafts[id].start; });
  const HostSlices host(drafts, stages);
  for (const EventId id : annotations) {
    const EventId first = first_work(drafts, work, drafts[id]);
    if (first == no_event) continue;
    const EventId source =
        host.annotation_around(drafts[first].correlation, drafts.label_of(id).second);
    if (source == no_event || !drafts[source].fields.has(Field::external_id)) continue;
    drafts[id].external_id = drafts[source].external_id;
    drafts[id].fields.mark(Field::external_id);
  }
}

void add_window(Drafts& drafts, std::uint64_t offset) {
  Nanoseconds first = util::longest_time;
  Nanoseconds last = -util::longest_time;
  for (EventId id = 0; id < drafts.size(); ++id) {
    if (drafts[id].phase != 'X') continue;
    first = std::min(first, drafts[id].start);
    last = std::max({last, drafts[id].start, drafts[id].end()});
  }
  if (last < first) return;
  const TrackId spans = drafts.tracks.at_row("Spans", "PyTorch Profiler");
  drafts[drafts.add({'X', "Trace", "PyTorch Profiler (0)", spans, first, offset})].set_duration(
      last - first);
  drafts.add({'i', std::nullopt, "Iteration Start: PyTorch Profiler",
              drafts.tracks.at_row("Traces", "Trace PyTorch Profiler"), first, offset});
  drafts.add({'i', std::nullopt, "Record Window End", drafts.tracks.at_row("", ""),
              util::add_times(last, 1), offset});
}

}  // namespace tracevet::trace::perfetto::pytorch
