#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/vocabulary.hpp"
#include "trace/columns.hpp"

namespace tracevet::trace {

/// An event, as the nth of its kind.
struct KindOrdinal {
  backend::Kind kind;
  std::uint32_t ordinal;
};

template <typename T>
using ByKind = std::array<T, backend::kind_names.size()>;

/// The events of each kind in the file's order, and each event's position among those.
class KindIndex {
 public:
  KindIndex() = default;
  /// The signatures must have their kinds.
  KindIndex(const Columns& columns, unsigned threads);

  std::span<const EventId> of(backend::Kind kind) const {
    const auto& ids = ids_[static_cast<std::size_t>(kind)];
    return {ids.begin(), ids.end()};
  }

  std::uint32_t ordinal(EventId id, backend::Kind kind) const {
    return before_block_[id / block_size][static_cast<std::size_t>(kind)] + in_block_[id];
  }

 private:
  static constexpr EventId block_size = 256;

  ByKind<util::Column<EventId>> ids_;
  util::Column<ByKind<std::uint32_t>> before_block_;
  util::Column<std::uint8_t> in_block_;
};

/// One number for each event of some kinds. It is `no_event` until set, and for all other kinds.
class LinkColumn {
 public:
  void add_kind(backend::Kind kind, std::size_t events) {
    values_[static_cast<std::size_t>(kind)].assign(events, no_event);
  }

  std::uint32_t operator[](KindOrdinal event) const {
    const std::vector<std::uint32_t>& values = values_[static_cast<std::size_t>(event.kind)];
    return values.empty() ? no_event : values[event.ordinal];
  }

  /// Its kind must have been added.
  void set(KindOrdinal event, std::uint32_t value) {
    values_[static_cast<std::size_t>(event.kind)][event.ordinal] = value;
  }

 private:
  ByKind<std::vector<std::uint32_t>> values_;
};

/// How events belong together. Built once, and read through Event and Trace.
struct Links {
  // Sorted by correlation, then by rank, then by start.
  std::vector<EventId> calls;
  std::vector<EventId> work;
  std::vector<EventId> waits;

  std::vector<EventId> by_external_id;            ///< Operators and annotations.
  std::vector<std::vector<EventId>> host_slices;  ///< By row, then outermost first.
  std::vector<std::vector<EventId>> device_work;  ///< By row, then by start.

  LinkColumn parent;
  LinkColumn outer_op;  ///< For an annotation, the innermost operator around it.
  LinkColumn flow;
  LinkColumn first_work;  ///< For a call, an index into `work`.

  std::vector<EventId> stray_finishes;
  std::vector<EventId> spare_ends;
  bool has_node_flows = false;
};

}  // namespace tracevet::trace
