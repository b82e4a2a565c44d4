#include "check/syncs.hpp"

#include <algorithm>
#include <map>

#include "util/text.hpp"

namespace tracevet::check {
namespace {

using Reach = Sync::Reach;

class SyncReader {
 public:
  explicit SyncReader(const Trace& trace) : trace_(trace) {
    // Such a copy's row says nothing of which devices were in use.
    const auto is_host_filed = [&](Event work) {
      return util::any_matches(trace.profile().work.host_filed_copies, work.name());
    };
    for (std::uint32_t row = 0; row < trace.rows().size(); ++row) {
      if (std::ranges::all_of(trace.device_work(row), is_host_filed)) continue;
      const Event work = trace.device_work(row).front();
      devices_[work.row().pid] = work.row().process;
      if (const auto stream = work.arg(stream_).integer()) streams_.emplace(*stream, row);
    }
    // With no device named, a sync means the current one. Ranks set theirs; others may not.
    const bool has_choice = trace.header().texts("deviceProperties[].id").size() > 1;
    sole_device_is_current_ = !has_choice || trace.header().has("distributedInfo.world_size") ||
                              devices_.contains("0") || trace.profile().quirks.unlisted_devices;
  }

  Sync read(Event call) const {
    Sync sync{.call = call, .cutoff = call.start()};
    const Events records = trace_.waits_with(call.correlation());
    const Event record = records.empty() || call.correlation() == 0 ? Event() : records.front();
    const std::string device = record ? std::string(record.row().pid) : call.arg(device_).text();

    if (call.role() == Role::device_sync) {
      aim_at_device(sync, device);
    } else if (call.role() == Role::stream_sync) {
      aim_at_stream(sync, device, (record ? record : call).arg(stream_));
    } else if (const Event source = record ? recording_call(record) : Event()) {
      sync.cutoff = std::min(sync.cutoff, source.start());
      if (source.start() <= call.start()) aim_at_stream(sync, device, record.arg(waited_stream_));
    }
    return sync;
  }

 private:
  void aim_at_device(Sync& sync, std::string_view device) const {
    if (const auto found = devices_.find(device); found != devices_.end()) {
      sync.reach = Reach::device;
      sync.target = found->second;
    } else if (util::parse_integer(device).value_or(-1) < 0 && devices_.size() == 1) {
      sync.reach = sole_device_is_current_ ? Reach::device : Reach::likely_device;
      sync.target = devices_.begin()->second;
    }
  }

  void aim_at_stream(Sync& sync, std::string_view device, trace::ArgValue stream) const {
    const auto number = stream.integer();
    if (!number) return;
    std::size_t matches = 0;
    for (auto [entry, last] = streams_.equal_range(*number); entry != last; ++entry) {
      if (!device.empty() && trace_.rows()[entry->second].pid != device) continue;
      sync.target = entry->second;
      ++matches;
    }
    if (matches == 1) sync.reach = Reach::stream;
  }

  Event recording_call(Event wait) const {
    const Events calls = trace_.calls_with(wait.arg(source_).integer().value_or(-1));
    return calls.empty() || calls.front().role() != Role::event_record ? Event() : calls.front();
  }

  const Trace& trace_;
  trace::ArgKey stream_ = trace_.key("stream");
  trace::ArgKey device_ = trace_.key("device");
  trace::ArgKey waited_stream_ = trace_.key("wait_on_stream");
  trace::ArgKey source_ = trace_.key("wait_on_cuda_event_record_corr_id");
  std::map<std::string_view, std::uint32_t> devices_;
  std::multimap<std::int64_t, std::uint32_t> streams_;
  bool sole_device_is_current_ = false;
};

}  // namespace

std::vector<std::string> with_sync_args(std::vector<std::string> args) {
  args.insert(args.end(),
              {"stream", "device", "wait_on_stream", "wait_on_cuda_event_record_corr_id"});
  return args;
}

std::vector<Sync> find_syncs(const Trace& trace) {
  const SyncReader reader(trace);
  std::vector<Sync> syncs;
  for (const Event call : trace.calls()) {
    const Role role = call.role();
    const bool waits =
        role == Role::device_sync || role == Role::stream_sync || role == Role::event_sync;
    if (waits && call.is_timed()) syncs.push_back(reader.read(call));
  }
  return syncs;
}

}  // namespace tracevet::check
