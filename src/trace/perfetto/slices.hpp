#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "trace/outline.hpp"
#include "trace/perfetto/drafts.hpp"

namespace tracevet::trace::perfetto {

/// Joins the packets that begin and end slices into one event each.
class Slices {
 public:
  enum class Edge : std::uint8_t { begin, end };

  struct Mark {
    Nanoseconds time = 0;
    std::uint64_t offset = 0;
    TrackId track = 0;
    /// The slice, or a draft that holds an end's args. `no_event` if there is neither.
    EventId draft = no_event;
    Edge edge = Edge::begin;
  };

  explicit Slices(Drafts& drafts) : drafts_(drafts) {}

  void add(const Mark& mark) { marks_.push_back(mark); }
  std::size_t size() const { return marks_.size(); }

  /// Whether the marks come as PyTorch writes them: the beginnings of some slices, and then their
  /// ends in the same order. The last such batch may be incomplete.
  bool come_in_batches() const;
  /// Pairs them by that order, which is exact even where slices cross. Returns whether all ended.
  bool pair_in_batches();
  /// Pairs them as Perfetto does: an end closes the last slice to have begun on its track.
  void pair_by_time(Outline& outline);

  /// The slice that an end's draft was joined to, or else `draft` itself.
  EventId slice_of(EventId draft) const;

 private:
  void join(const Mark& begin, const Mark& end);
  void leave_out(const Mark& begin);
  void stretch(const Mark& begin, Nanoseconds until);

  Drafts& drafts_;
  std::vector<Mark> marks_;
  std::unordered_map<EventId, EventId> joined_;
};

}  // namespace tracevet::trace::perfetto
