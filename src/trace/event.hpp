#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "trace/trace.hpp"

namespace tracevet::trace {

/// The value of one of an event's args. False if the event has no such arg.
class ArgValue {
 public:
  ArgValue() = default;
  ArgValue(const Arg& arg, const Interner& values) : arg_(&arg), values_(&values) {}

  explicit operator bool() const { return arg_ != nullptr; }
  bool is(JsonType type) const { return arg_ != nullptr && arg_->type == type; }
  bool is_false() const { return is(JsonType::boolean) && arg_->value == 0; }

  std::optional<std::int64_t> integer() const {
    return is(JsonType::integer) ? std::optional(arg_->value) : std::nullopt;
  }
  std::optional<double> number() const;
  /// A string's content, or else the value's JSON; empty if there is no value.
  std::string text() const;
  /// Equal for equal values of one type. There must be a value.
  std::int64_t identity() const { return arg_->value; }

  bool operator==(const ArgValue& other) const {
    if (arg_ == nullptr || other.arg_ == nullptr) return arg_ == other.arg_;
    return arg_->type == other.arg_->type && arg_->value == other.arg_->value;
  }

 private:
  const Arg* arg_ = nullptr;
  const Interner* values_ = nullptr;
};

/// A view of one event of a Trace. False where a link leads nowhere.
class Event {
 public:
  Event() = default;
  Event(const Trace& trace, EventId id) : trace_(&trace), id_(id) {}

  explicit operator bool() const { return id_ != no_event; }
  bool operator==(const Event& other) const { return id_ == other.id_; }
  EventId id() const { return id_; }

  std::uint32_t label_id() const { return columns().label[id_]; }
  const Label& label() const { return trace_->labels_[label_id()]; }
  std::string_view name() const { return label().name; }
  char phase() const { return columns().phase[id_]; }
  Kind kind() const { return trace_->kinds_[id_]; }
  Role role() const { return label().role; }
  std::uint32_t row_id() const { return columns().row[id_]; }
  const Row& row() const { return trace_->rows_[row_id()]; }
  model::Place place() const { return columns().place[id_]; }

  Nanoseconds start() const { return columns().start[id_]; }
  Nanoseconds duration() const { return columns().duration[id_]; }
  Nanoseconds end() const { return util::add_times(start(), duration()); }
  /// Whether its times can be compared with others'. A missing, zero or negative one has a rule of
  /// its own, and would set off every other.
  bool is_timed() const {
    return start() != 0 && duration() >= 0 && (phase() != 'X' || is_valid(Field::duration));
  }

  /// 0 if it has none. Of a flow event, its id.
  std::int64_t correlation() const { return columns().correlation[id_]; }
  /// The same, with any offset that the merging of ranks gave it.
  std::int64_t written_correlation() const { return correlation() + trace_->correlation_offset_; }
  /// Which of the trace's `merged_ranks` it is in, or 0.
  std::uint32_t rank_index() const {
    return trace_->rank_indexes_.empty() ? 0 : trace_->rank_indexes_[id_];
  }
  /// Equal for a call, its work and their flow.
  std::pair<std::int64_t, std::uint32_t> link() const { return {correlation(), rank_index()}; }
  /// 0 if it has none.
  std::int64_t external_id() const { return columns().external_id[id_]; }

  FieldStates fields() const { return columns().fields[id_]; }
  bool has(Field field) const { return (fields().present & FieldStates::bit(field)) != 0; }
  bool is_valid(Field field) const {
    return has(field) && (fields().malformed & FieldStates::bit(field)) == 0;
  }

  /// Equal for events whose args have the same keys, ids aside. See `Trace::keys_in`.
  std::uint32_t key_list() const { return columns().key_list[id_]; }
  ArgValue arg(ArgKey key) const {
    const Columns& all = columns();
    for (auto index = id_ == 0 ? 0 : all.args_end[id_ - 1]; index < all.args_end[id_]; ++index) {
      if (ArgKey{all.args[index].key} == key) {
        return {all.args[index], trace_->contents_.dictionaries->values};
      }
    }
    return {};
  }
  /// Slower, for an event or two.
  ArgValue arg(std::string_view name) const { return arg(trace_->key(name)); }

  /// For work and waits, the call that caused it, or its operator where flows start at those.
  /// For a host slice, the operator or annotation around it.
  Event parent() const { return {*trace_, trace_->links_.parent[id_]}; }
  /// The innermost operator that led to this event.
  Event op() const;
  /// For a call, the start of its flow. For work, the finish.
  Event flow() const { return {*trace_, trace_->links_.flow[id_]}; }
  /// What a call ran on the device, by start.
  Events work() const;
  bool has_work() const { return trace_->links_.first_work[id_] != no_event; }

 private:
  const Columns& columns() const { return trace_->contents_.columns; }

  const Trace* trace_ = nullptr;
  EventId id_ = no_event;
};

/// A list of a Trace's events.
class Events {
 public:
  class Iterator {
   public:
    using value_type = Event;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Trace* trace, const EventId* id) : trace_(trace), id_(id) {}

    Event operator*() const { return {*trace_, *id_}; }
    Iterator& operator++() { return *this = {trace_, id_ + 1}; }
    Iterator operator++(int) { return {trace_, id_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const Trace* trace_ = nullptr;
    const EventId* id_ = nullptr;
  };

  Events(const Trace& trace, std::span<const EventId> ids) : trace_(&trace), ids_(ids) {}

  Iterator begin() const { return {trace_, ids_.data()}; }
  Iterator end() const { return {trace_, ids_.data() + ids_.size()}; }
  std::size_t size() const { return ids_.size(); }
  bool empty() const { return ids_.empty(); }
  Event operator[](std::size_t index) const { return {*trace_, ids_[index]}; }
  Event front() const { return (*this)[0]; }
  Event back() const { return (*this)[size() - 1]; }

  /// Those whose `key` is `first` or above, and `last` or below. The list must be sorted by it.
  template <typename Key>
  Events between(Key key, std::int64_t first, std::int64_t last) const {
    const auto key_of = [&](EventId id) { return std::invoke(key, Event(*trace_, id)); };
    const auto from = std::ranges::lower_bound(ids_, first, {}, key_of);
    return {*trace_, {from, std::ranges::upper_bound(from, ids_.end(), last, {}, key_of)}};
  }

 private:
  const Trace* trace_;
  std::span<const EventId> ids_;
};

inline Event Trace::operator[](EventId id) const { return {*this, id}; }

/// Whether `inner` lies within `outer`, give or take `slack`.
inline bool contains(Event outer, Event inner, Nanoseconds slack) {
  return inner.start() >= outer.start() - slack && inner.end() <= outer.end() + slack;
}

}  // namespace tracevet::trace
