#pragma once

#include <cstring>
#include <vector>

#include "trace/columns.hpp"
#include "trace/json/signature_cache.hpp"
#include "trace/json/skim.hpp"

namespace tracevet::trace {

/// Reads one event whose skeleton is known. Most of the time of `check` is spent here.
class Matcher {
 public:
  /// The text ends at `end`, with zeros after it. The values of kept args are added to `values`.
  Matcher(const char* end, EventEncoder& encoder, std::vector<std::int64_t>& values)
      : end_(end), encoder_(encoder), values_(values) {}

  /// Tries the ring of first bones from `likeliest`. Returns where the event ends, or null.
  [[gnu::always_inline]] const char* match(const char* next, Bone*& likeliest,
                                           Batch::Entry& event) {
    spelling = {};
    newlines = 0;
    for (Bone** ring = &likeliest; *ring != nullptr;) {
      Bone* bone = *ring;
      const char* after = nullptr;
      while (!bone->starts(next, end_) ||
             (after = fill(*bone, next + bone->size(), event)) == nullptr) {
        bone = bone->sibling;
        if (bone == *ring) return nullptr;
      }
      *ring = bone;
      if (bone->use == GapUse::none) {
        spelling.last_bone = bone;
        newlines += bone->newlines;
        return after;
      }
      next = after;
      ring = &bone->likeliest;
    }
    return nullptr;
  }

  // Of the last match.
  Spelling spelling;
  std::uint64_t newlines = 0;

 private:
  /// Returns the end of the value, or null if it does not suit the gap.
  [[gnu::always_inline]] const char* fill(const Bone& bone, const char* first,
                                          Batch::Entry& event) {
    switch (bone.use) {
      case GapUse::none: return first;
      case GapUse::skipped: return skip(first);
      case GapUse::name: return take_name(first);
      case GapUse::pid: return take_row_id(first, spelling.pid);
      case GapUse::tid: return take_row_id(first, spelling.tid);
      case GapUse::start: return take_time(bone, first, event.start);
      case GapUse::duration: return take_time(bone, first, event.duration);
      case GapUse::flow_id:
      case GapUse::correlation: return take_number(bone, first, event.correlation);
      case GapUse::external_id: return take_number(bone, first, event.external_id);
      default: break;
    }
    std::int64_t value = 0;
    const char* after = take_number(bone, first, value);
    if (after != nullptr && bone.use == GapUse::kept) values_.push_back(value);
    return after;
  }

  [[gnu::always_inline]] const char* skip(const char* first) {
    if (const std::size_t size = PlainNumber::read(first).size; size > 0) return first + size;
    const char* after = skim_value(first);
    if (after != nullptr && *first != '"') newlines += count_newlines({first, after});
    return after;
  }

  /// Only a SignatureCache can tell whether this is a valid string.
  [[gnu::always_inline]] const char* take_name(const char* first) {
    if (*first != '"') return nullptr;
    const char* quote = first;
    do {
      quote = static_cast<const char*>(std::memchr(quote + 1, '"', end_ - (quote + 1)));
      if (quote == nullptr) return nullptr;
    } while (quote[-1] == '\\');
    spelling.name = {first + 1, quote};
    return quote + 1;
  }

  /// Each spelling of an integer gives another number.
  [[gnu::always_inline]] static const char* take_row_id(const char* first, std::uint64_t& id) {
    const unsigned sign = *first == '-' ? 1 : 0;
    const PlainNumber plain = PlainNumber::read(first + sign);
    if (plain.size == 0 || plain.decimals > 0 || plain.size > 18) return nullptr;
    id = (plain.digits * 2) + sign;
    return first + sign + plain.size;
  }

  [[gnu::always_inline]] const char* take_time(const Bone& bone, const char* first,
                                               Nanoseconds& time) {
    const PlainNumber plain = PlainNumber::read(first);
    const auto parsed = time_in(plain);
    if (!parsed || bone.type != JsonType::real) return take_any(bone, first, time);
    time = *parsed;
    return first + plain.size;
  }

  [[gnu::always_inline]] const char* take_number(const Bone& bone, const char* first,
                                                 std::int64_t& number) {
    if (bone.type != JsonType::integer) return take_any(bone, first, number);
    const PlainNumber plain = PlainNumber::read(first);
    if (plain.size == 0 || plain.decimals > 0) return take_any(bone, first, number);
    number = static_cast<std::int64_t>(plain.digits);
    return first + plain.size;
  }

  const char* take_any(const Bone& bone, const char* first, std::int64_t& number);
  std::optional<std::int64_t> number_for(const Bone& bone, const JsonValue& value);

  const char* end_;
  EventEncoder& encoder_;
  std::vector<std::int64_t>& values_;
};

}  // namespace tracevet::trace
