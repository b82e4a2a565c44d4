#include "trace/merged_ranks.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "trace/event.hpp"
#include "util/text.hpp"

namespace tracevet::trace {
namespace {

/// The "[TP01-DP02] " of a pid, or nothing.
std::string_view label_of(std::string_view pid) {
  const std::size_t close = pid.starts_with('[') ? pid.find("] ") : std::string_view::npos;
  return close == std::string_view::npos ? "" : pid.substr(0, close + 2);
}

std::optional<std::int64_t> first_number(std::string_view label) {
  constexpr std::string_view digits = "0123456789";
  label.remove_prefix(std::min(label.size(), label.find_first_of(digits)));
  return util::parse_integer(label.substr(0, label.find_first_not_of(digits)));
}

std::vector<MergedRank> by_label(const Trace& trace) {
  const auto is_labelled = [](const Row& row) { return !label_of(row.pid).empty(); };
  if (std::ranges::none_of(trace.rows(), is_labelled)) return {};

  std::vector<MergedRank> ranks;
  std::map<std::string_view, std::size_t> indexes;
  std::set<std::int64_t> numbers;
  std::vector<EventId> unlabelled;
  for (EventId id = 0; id < trace.size(); ++id) {
    const std::string_view label = label_of(trace[id].row().pid);
    if (label.empty()) {
      unlabelled.push_back(id);
      continue;
    }
    const auto [entry, is_new] = indexes.try_emplace(label, ranks.size());
    if (is_new) numbers.insert(ranks.emplace_back().number = first_number(label).value_or(0));
    ranks[entry->second].events.push_back(id);
  }
  if (2 * unlabelled.size() >= trace.size()) return {};
  ranks.front().events.insert(ranks.front().events.end(), unlabelled.begin(), unlabelled.end());
  // With several kinds of parallelism, no one number in the label is the rank.
  if (numbers.size() < ranks.size()) {
    for (std::size_t index = 0; index < ranks.size(); ++index)
      ranks[index].number = static_cast<std::int64_t>(index);
  }
  return ranks;
}

std::vector<MergedRank> by_arg(const Trace& trace) {
  if (!trace.has_key(rank_arg)) return {};
  const ArgKey key = trace.key(rank_arg);

  // An operator may have an argument of that name. A merger gives it to all that a process did.
  std::map<std::uint32_t, std::int64_t> processes;
  std::size_t slices = 0;
  std::size_t ranked = 0;
  for (EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    if (!is_host_slice(event.kind()) && !is_work(event.kind())) continue;
    ++slices;
    const auto number = event.arg(key).integer();
    if (!number) continue;
    ++ranked;
    if (processes.try_emplace(event.row().process, *number).first->second != *number) return {};
  }
  if (10 * ranked <= 9 * slices) return {};

  std::map<std::int64_t, MergedRank> ranks;
  for (const auto& [process, number] : processes) ranks[number].number = number;
  for (EventId id = 0; id < trace.size(); ++id) {
    const auto process = processes.find(trace[id].row().process);
    const auto own = ranks.find(
        process != processes.end() ? process->second : trace[id].arg(key).integer().value_or(-1));
    (own == ranks.end() ? ranks.begin() : own)->second.events.push_back(id);
  }
  std::vector<MergedRank> ordered;
  for (auto& [number, rank] : ranks) ordered.push_back(std::move(rank));
  return ordered;
}

/// The range of one kind of number within a rank.
struct Range {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = 0;

  void include(std::int64_t number) {
    least = std::min(least, number);
    most = std::max(most, number);
  }

  /// An offset is the rank times a power of ten that is well above all the numbers, here and in
  /// rank 0. It is 0 if none fits.
  std::int64_t offset(std::int64_t rank, const Range& of_rank_zero) const {
    if (rank <= 0 || least > most) return 0;
    std::int64_t power = 1;
    while (power <= least / rank / 10) power *= 10;
    const bool fits =
        power >= 100 && power > of_rank_zero.most && most - (rank * power) < power / 2;
    return fits ? rank * power : 0;
  }
};

struct Ranges {
  Range pid;
  Range correlation;
  Range flow_id;
  Range external_id;
};

Ranges ranges_of(const Trace& trace, const MergedRank& rank) {
  Ranges ranges;
  for (const Event event : Events(trace, rank.events)) {
    const bool is_slice = is_host_slice(event.kind()) || is_work(event.kind());
    if (is_slice) ranges.pid.include(util::parse_integer(event.row().pid).value_or(0));
    if (is_slice && event.external_id() > 0) ranges.external_id.include(event.external_id());
    if (event.correlation() <= 0) continue;
    if (is_slice) ranges.correlation.include(event.correlation());
    if (event.kind() == Kind::launch_flow) ranges.flow_id.include(event.correlation());
  }
  return ranges;
}

void find_offsets(const Trace& trace, std::vector<MergedRank>& ranks) {
  Ranges zero;
  for (MergedRank& rank : ranks) {
    const Ranges own = ranges_of(trace, rank);
    if (rank.number == 0) zero = own;
    MergedRank::Offsets& offsets = rank.offsets;
    offsets.pid = own.pid.offset(rank.number, zero.pid);
    // However the tool chose its offset, a device's pid was once its number.
    const Events events(trace, rank.events);
    const auto kernel = std::ranges::find(events, Kind::kernel, &Event::kind);
    if (offsets.pid == 0 && kernel != events.end() && rank.number > 0) {
      const auto pid = util::parse_integer((*kernel).row().pid);
      const auto device = (*kernel).arg("device").integer();
      if (pid && device && *device >= 0 && *pid > *device) offsets.pid = *pid - *device;
    }
    if (offsets.pid == 0) continue;
    offsets.external_id = own.external_id.offset(rank.number, zero.external_id);
    offsets.correlation = own.correlation.offset(rank.number, zero.correlation);
    offsets.flow_id = own.flow_id.offset(rank.number, zero.flow_id);
    if (offsets.flow_id == 0 || offsets.correlation == 0) offsets.flow_id = offsets.correlation;
  }
}

}  // namespace

std::string MergedRank::own_pid(std::string_view pid) const {
  pid.remove_prefix(label_of(pid).size());
  const auto written = util::parse_integer(pid);
  // Kineto's lowest pid is -1.
  const bool is_offset = written && offsets.pid != 0 && *written >= offsets.pid - 1;
  return is_offset ? std::to_string(*written - offsets.pid) : std::string(pid);
}

std::vector<MergedRank> find_merged_ranks(const Trace& trace) {
  std::vector<MergedRank> ranks = by_label(trace);
  if (!ranks.empty()) return ranks;
  ranks = by_arg(trace);
  find_offsets(trace, ranks);
  return ranks;
}

}  // namespace tracevet::trace
