#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tracevet::trace::perfetto {

using TrackId = std::uint32_t;

struct Track {
  std::uint64_t uuid = 0;
  std::uint64_t parent_uuid = 0;
  std::string name;
  std::optional<std::string> pid;
  std::optional<std::string> tid;
  bool is_described = false;
  bool counts_in_steps = false;  ///< A counter whose samples are differences.
  double total = 0;
};

/// The tracks that events are on. A track may be described after its first event, so the row that
/// each stands for is known only at the end.
class Tracks {
 public:
  TrackId with_uuid(std::uint64_t uuid);
  /// For an event that names its row itself.
  TrackId at_row(const std::string& pid, const std::string& tid);

  Track& operator[](TrackId id) { return tracks_[id]; }
  const Track& operator[](TrackId id) const { return tracks_[id]; }
  std::size_t size() const { return tracks_.size(); }

  /// The pid and tid of each track. One that is no thread gets a row of its own, in the process
  /// that it descends from.
  std::vector<std::pair<std::string, std::string>> rows() const;

 private:
  std::string process_of(const Track& track) const;

  std::vector<Track> tracks_;
  std::unordered_map<std::uint64_t, TrackId> by_uuid_;
  std::map<std::pair<std::string, std::string>, TrackId> by_row_;
};

}  // namespace tracevet::trace::perfetto
