#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>

#include "trace/contents.hpp"
#include "trace/perfetto/tracks.hpp"
#include "trace/perfetto/values.hpp"

namespace tracevet::trace::perfetto {

/// Who wrote the file. See pytorch.hpp.
enum class Writer : std::uint8_t { unknown, pytorch };

/// One packet, with what the earlier ones mean for it.
struct Packet {
  const Message& message;
  const IncrementalState& state;
  std::uint64_t offset = 0;
  std::optional<Nanoseconds> time;
  Writer writer = Writer::unknown;
};

/// An event in Kineto's terms, which later packets may still add to.
struct Draft {
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  std::int64_t correlation = 0;
  std::int64_t external_id = 0;
  std::uint64_t offset = 0;
  std::uint64_t first_arg = 0;
  std::uint32_t arg_count = 0;
  std::uint32_t label = 0;
  std::uint32_t key_list = 0;
  TrackId track = 0;
  FieldStates fields;
  char phase = 0;  ///< 0 if it is to be left out.

  Nanoseconds end() const { return util::add_times(start, duration); }
  void set_duration(Nanoseconds length);
};

/// The events of a file, until all of it has been read.
class Drafts {
 public:
  struct Head {
    char phase = 0;
    std::optional<std::string_view> category;
    std::string_view name;
    TrackId track = 0;
    std::optional<Nanoseconds> start;
    std::uint64_t offset = 0;
  };

  Drafts(Dictionaries& dictionaries, const ReadOptions& options);

  /// Throws LimitPassed.
  EventId add(const Head& head, const Args& args = {});
  /// An event such as `process_name`, with its one arg.
  void add_metadata(std::string_view name, TrackId track, std::uint64_t offset, NamedValue arg);
  /// One end of a flow, on `slice`. The phase is 's' or 'f'.
  void add_flow_end(char phase, std::string_view category, std::int64_t id, EventId slice,
                    Nanoseconds time);
  /// Gives `slice` the args of `other` too.
  void merge_args(EventId slice, EventId other);

  EventId size() const { return static_cast<EventId>(events_.size()); }
  Draft& operator[](EventId id) { return events_[id]; }
  TextPair label_of(EventId id) const { return dictionaries_.labels.all()[events_[id].label]; }

  /// Leaves no draft.
  void move_into(Columns& columns);

  Tracks tracks;

 private:
  void add_arg(Draft& event, const NamedValue& arg);

  Dictionaries& dictionaries_;
  const Limits& limits_;
  EventEncoder encoder_;
  std::deque<Draft> events_;
  std::deque<Arg> args_;
  std::vector<std::uint32_t> keys_;  ///< Of the event in hand.
};

}  // namespace tracevet::trace::perfetto
