#include "trace/perfetto/tracks.hpp"

#include <set>

#include <fmt/format.h>

namespace tracevet::trace::perfetto {

TrackId Tracks::with_uuid(std::uint64_t uuid) {
  const auto [entry, is_new] = by_uuid_.try_emplace(uuid, tracks_.size());
  if (is_new) tracks_.push_back({.uuid = uuid});
  return entry->second;
}

TrackId Tracks::at_row(const std::string& pid, const std::string& tid) {
  const auto [entry, is_new] = by_row_.try_emplace({pid, tid}, tracks_.size());
  if (is_new) tracks_.push_back({.pid = pid, .tid = tid});
  return entry->second;
}

std::string Tracks::process_of(const Track& track) const {
  constexpr int deepest = 64;  // Parents can form a ring.
  const Track* next = &track;
  for (int depth = 0; depth < deepest && !next->pid && next->parent_uuid != 0; ++depth) {
    const auto parent = by_uuid_.find(next->parent_uuid);
    if (parent == by_uuid_.end()) break;
    next = &tracks_[parent->second];
  }
  return next->pid.value_or("");
}

std::vector<std::pair<std::string, std::string>> Tracks::rows() const {
  std::vector<std::pair<std::string, std::string>> rows;
  std::set<std::pair<std::string, std::string>> taken;
  for (const Track& track : tracks_) {
    auto& row = rows.emplace_back(process_of(track), track.tid.value_or(track.name));
    if (track.tid || (!track.name.empty() && taken.insert(row).second)) continue;
    row.second = fmt::format("{} {}", track.name.empty() ? "track" : track.name, track.uuid);
  }
  return rows;
}

}  // namespace tracevet::trace::perfetto
