#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "trace/dictionaries.hpp"
#include "util/column.hpp"
#include "util/narrow_column.hpp"

namespace tracevet::trace {

/// Events on their way from a reader into the columns.
struct Batch {
  struct Entry {
    std::uint32_t signature = 0;
    std::uint32_t first_value = 0;
    Nanoseconds start = 0;
    Nanoseconds duration = 0;
    std::int64_t correlation = 0;
    std::int64_t external_id = 0;
    model::Place place;
  };

  std::vector<Entry> events;
  std::vector<std::int64_t> values;  ///< Of the args that each event's signature lists.

  void add(std::uint32_t signature, const EventRecord& event, std::span<const Arg> kept);
  void clear();
};

/// Where each event is in its file. Places are read for few events, so each is kept as a step of
/// two bytes from the one before, and reading one adds up the steps since a known place.
class Places {
 public:
  model::Place operator[](EventId id) const;
  /// The batch's places count from `origin`.
  void append(const Batch& batch, model::Place origin);

 private:
  static constexpr EventId block_size = 64;
  static constexpr unsigned offset_bits = 10;  ///< The others count lines.
  static constexpr std::uint16_t jump = 0xFFFF;

  struct Jump {
    EventId id;
    model::Place place;
  };

  util::Column<std::uint16_t> steps_;
  util::Column<model::Place> block_starts_;
  util::Column<Jump> jumps_;  ///< The places that are too far for a step.
  model::Place last_;
};

/// Events as the file has them, in its order: about 20 bytes each, and 4 for each arg.
struct Columns {
  template <typename Narrow>
  using Small = util::NarrowColumn<Narrow, util::Origin::zero>;
  template <typename Narrow>
  using Rising = util::NarrowColumn<Narrow, util::Origin::block>;

  Small<std::int16_t> signature;
  Rising<std::int32_t> start;
  Small<std::int32_t> duration;
  Rising<std::int16_t> correlation;
  Rising<std::int16_t> external_id;
  Rising<std::int16_t> first_value;
  Small<std::int32_t> values;
  Places place;

  std::vector<Signature> signatures;
  /// How many events have each signature. Parsing ahead can leave some with none.
  std::vector<EventId> signature_counts;

  std::size_t size() const { return signature.size(); }

  /// The batch's places count from `origin`.
  void append(const Batch& batch, model::Place origin = {});
};

}  // namespace tracevet::trace
