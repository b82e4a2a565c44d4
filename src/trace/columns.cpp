#include "trace/columns.hpp"

#include <algorithm>
#include <functional>

namespace tracevet::trace {

void Batch::add(std::uint32_t signature, const EventRecord& event, std::span<const Arg> kept) {
  events.push_back({signature, static_cast<std::uint32_t>(values.size()), event.start,
                    event.duration, event.correlation, event.external_id, event.place});
  for (const Arg& arg : kept) values.push_back(arg.value);
}

void Batch::clear() {
  events.clear();
  values.clear();
}

model::Place Places::operator[](EventId id) const {
  std::uint64_t bytes = 0;
  std::uint64_t lines = 0;
  for (; id % block_size != 0 && steps_[id] != jump; --id) {
    bytes += steps_[id] % (1U << offset_bits);
    lines += steps_[id] >> offset_bits;
  }
  const model::Place known = id % block_size == 0
                                 ? block_starts_[id / block_size]
                                 : std::ranges::lower_bound(jumps_, id, {}, &Jump::id)->place;
  return {.offset = known.offset + bytes, .line = known.line + lines};
}

void Places::append(const Batch& batch, model::Place origin) {
  constexpr std::uint64_t most_lines = (jump >> offset_bits) - 1;
  auto id = static_cast<EventId>(steps_.size());
  auto step = steps_.extend(batch.events.size()).begin();
  model::Place last = last_;
  for (const Batch::Entry& event : batch.events) {
    const model::Place place{.offset = event.place.offset + origin.offset,
                             .line = event.place.line + origin.line - 1};
    const std::uint64_t bytes = place.offset - last.offset;
    const std::uint64_t lines = place.line - last.line;
    const bool is_near = bytes < (1U << offset_bits) && lines <= most_lines;
    *step++ = is_near ? static_cast<std::uint16_t>((lines << offset_bits) | bytes) : jump;
    if (id % block_size == 0) {
      block_starts_.push_back(place);
    } else if (!is_near) {
      jumps_.push_back({id, place});
    }
    last = place;
    ++id;
  }
  last_ = last;
}

void Columns::append(const Batch& batch, model::Place origin) {
  using Entry = Batch::Entry;
  const std::size_t earlier_values = values.size();
  signature.append(batch.events, [&](const Entry& event) {
    if (event.signature >= signature_counts.size()) signature_counts.resize(event.signature + 1);
    ++signature_counts[event.signature];
    return event.signature;
  });
  start.append(batch.events, [](const Entry& event) { return event.start; });
  duration.append(batch.events, [](const Entry& event) { return event.duration; });
  correlation.append(batch.events, [](const Entry& event) { return event.correlation; });
  external_id.append(batch.events, [](const Entry& event) { return event.external_id; });
  first_value.append(batch.events,
                     [=](const Entry& event) { return earlier_values + event.first_value; });
  values.append(batch.values, std::identity());
  place.append(batch, origin);
}

}  // namespace tracevet::trace
