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
  ArgValue(const Arg& arg, const Interner& values)
      : values_(&values), value_(arg.value), type_(arg.type) {}

  explicit operator bool() const { return values_ != nullptr; }
  bool is(JsonType type) const { return values_ != nullptr && type_ == type; }
  bool is_false() const { return is(JsonType::boolean) && value_ == 0; }

  std::optional<std::int64_t> integer() const {
    return is(JsonType::integer) ? std::optional(value_) : std::nullopt;
  }
  std::optional<double> number() const;
  /// A string's content, or else the value's JSON; empty if there is no value.
  std::string text() const;
  /// Equal for equal values of one type. There must be a value.
  std::int64_t identity() const { return value_; }

  bool operator==(const ArgValue&) const = default;

 private:
  const Interner* values_ = nullptr;
  std::int64_t value_ = 0;
  JsonType type_ = JsonType::null;
};

/// A view of one event of a Trace. False where a link leads nowhere.
/// Rules call its accessors a hundred million times, which is why GCC is made to inline them.
class Event {
 public:
  Event() = default;
  Event(const Trace& trace, EventId id) : trace_(&trace), id_(id) {}

  explicit operator bool() const { return id_ != no_event; }
  bool operator==(const Event& other) const { return id_ == other.id_; }
  EventId id() const { return id_; }

  /// Its index among the signatures of the trace's columns.
  [[gnu::always_inline]] std::uint32_t signature_id() const {
    return static_cast<std::uint32_t>(columns().signature[id_]);
  }
  [[gnu::always_inline]] const Signature& signature() const {
    return columns().signatures[signature_id()];
  }
  [[gnu::always_inline]] KindOrdinal ordinal() const {
    const Kind own = kind();
    return {own, trace_->kinds_.ordinal(id_, own)};
  }

  [[gnu::always_inline]] std::uint32_t label_id() const { return signature().label; }
  const Label& label() const { return trace_->labels_[label_id()]; }
  std::string_view name() const { return label().name; }
  [[gnu::always_inline]] char phase() const { return signature().phase; }
  [[gnu::always_inline]] Kind kind() const { return signature().kind; }
  [[gnu::always_inline]] Role role() const { return signature().role; }
  [[gnu::always_inline]] std::uint32_t row_id() const { return signature().row; }
  const Row& row() const { return trace_->rows_[row_id()]; }
  model::Place place() const { return columns().place[id_]; }

  [[gnu::always_inline]] Nanoseconds start() const { return columns().start[id_]; }
  [[gnu::always_inline]] Nanoseconds duration() const { return columns().duration[id_]; }
  [[gnu::always_inline]] Nanoseconds end() const { return util::add_times(start(), duration()); }
  /// Whether its times can be compared with others'. A missing, zero or negative one has a rule of
  /// its own, and would set off every other.
  [[gnu::always_inline]] bool is_timed() const {
    return start() != 0 && duration() >= 0 && (phase() != 'X' || is_valid(Field::duration));
  }

  /// 0 if it has none. Of a flow event, its id.
  [[gnu::always_inline]] std::int64_t correlation() const { return columns().correlation[id_]; }
  /// The same, with any offset that the merging of ranks gave it.
  std::int64_t written_correlation() const { return correlation() + trace_->correlation_offset_; }
  /// Which of the trace's `merged_ranks` it is in, or 0.
  std::uint32_t rank_index() const {
    return trace_->rank_indexes_.empty() ? 0 : trace_->rank_indexes_[id_];
  }
  /// Equal for a call, its work and their flow.
  [[gnu::always_inline]] std::pair<std::int64_t, std::uint32_t> link() const {
    return {correlation(), rank_index()};
  }
  /// 0 if it has none.
  [[gnu::always_inline]] std::int64_t external_id() const { return columns().external_id[id_]; }

  [[gnu::always_inline]] FieldStates fields() const { return signature().fields; }
  bool has(Field field) const { return fields().has(field); }
  [[gnu::always_inline]] bool is_valid(Field field) const { return fields().is_valid(field); }

  /// Equal for events whose args have the same keys, ids aside. See `Trace::keys_in`.
  [[gnu::always_inline]] std::uint32_t key_list() const { return signature().key_list; }
  [[gnu::always_inline]] ArgValue arg(ArgKey key) const {
    const Signature& own = signature();
    for (std::uint32_t index = 0; index < own.arg_count; ++index) {
      const ArgSlot& slot = own.args[index];
      if (ArgKey{slot.key} != key) continue;
      const std::int64_t value = columns().values[columns().first_value[id_] + index];
      return {{slot.key, slot.type, value}, trace_->contents_.dictionaries->values};
    }
    return {};
  }
  /// Slower, for an event or two.
  ArgValue arg(std::string_view name) const { return arg(trace_->key(name)); }

  /// For work and waits, the call that caused it, or its operator where flows start at those.
  /// For a host slice, the operator or annotation around it.
  [[gnu::always_inline]] Event parent() const {
    return {*trace_, trace_->links_.parent[ordinal()]};
  }
  /// The innermost operator that led to this event.
  Event op() const;
  /// For a call, the start of its flow. For work, the finish.
  [[gnu::always_inline]] Event flow() const { return {*trace_, trace_->links_.flow[ordinal()]}; }
  /// What a call ran on the device, by start.
  Events work() const;
  [[gnu::always_inline]] bool has_work() const {
    return trace_->links_.first_work[ordinal()] != no_event;
  }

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
  std::span<const EventId> ids() const { return ids_; }
  bool empty() const { return ids_.empty(); }
  Event operator[](std::size_t index) const { return {*trace_, ids_[index]}; }
  Event front() const { return (*this)[0]; }
  Event back() const { return (*this)[size() - 1]; }

  /// Those whose `key` is `first` or above, and `last` or below. The list must be sorted by it.
  template <typename Key>
  [[gnu::always_inline]] Events between(Key key, std::int64_t first, std::int64_t last) const {
    const auto key_of = [&](EventId id) { return std::invoke(key, Event(*trace_, id)); };
    const auto from = std::ranges::lower_bound(ids_, first, {}, key_of);
    return {*trace_, {from, std::ranges::upper_bound(from, ids_.end(), last, {}, key_of)}};
  }

 private:
  const Trace* trace_;
  std::span<const EventId> ids_;
};

inline Event Trace::operator[](EventId id) const { return {*this, id}; }

/// An event with its times at hand, for loops that compare them again and again.
struct Span {
  [[gnu::always_inline]] explicit Span(Event of) : event(of), start(of.start()), end(of.end()) {}

  bool contains(const Span& inner, Nanoseconds slack) const {
    return inner.start >= start - slack && inner.end <= end + slack;
  }

  Event event;
  Nanoseconds start;
  Nanoseconds end;
};

/// Whether `inner` lies within `outer`, give or take `slack`.
[[gnu::always_inline]] inline bool contains(Event outer, Event inner, Nanoseconds slack) {
  return inner.start() >= outer.start() - slack && inner.end() <= outer.end() + slack;
}

}  // namespace tracevet::trace
