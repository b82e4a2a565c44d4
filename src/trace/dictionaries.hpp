#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backend/vocabulary.hpp"
#include "trace/interner.hpp"
#include "trace/record.hpp"
#include "util/glob.hpp"

namespace tracevet::trace {

/// An arg that is kept, without its value.
struct ArgSlot {
  std::uint32_t key;
  JsonType type;
};

/// All of an event but its numbers. A million events have a few thousand.
struct Signature {
  std::uint32_t label = 0;
  std::uint32_t row = 0;
  std::uint32_t key_list = 0;
  FieldStates fields;
  char phase = 0;
  // The Trace fills in these two, once it knows the back end.
  backend::Kind kind = backend::Kind::other;
  backend::Role role = backend::Role::none;
  std::uint32_t arg_count = 0;
  const ArgSlot* args = nullptr;
};

/// What columns refer to by number.
struct Dictionaries {
  Interner labels;  ///< Category and name.
  Interner rows;    ///< Pid and tid, so that "7" and 7 are the same.
  Interner keys;
  Interner values;
  Interner key_lists;   ///< The ids of all the keys in an event's args, as bytes.
  Interner signatures;  ///< As bytes.
  std::vector<ArgSlot> arg_slots;

  std::vector<std::uint32_t> keys_in(std::uint32_t key_list) const;
  /// Call it once, when the file is read. The result points into `arg_slots`.
  std::vector<Signature> unpack_signatures();
};

/// Turns the parts of an event into their numbers in the dictionaries. One to a thread.
class EventEncoder {
 public:
  /// The values of args whose keys match `wanted_args` are kept.
  EventEncoder(Dictionaries& dictionaries, const util::Globs& wanted_args);

  std::uint32_t label(std::string_view category, std::string_view name) {
    return labels_.id_of({category, name});
  }
  std::uint32_t row(std::string_view pid, std::string_view tid) { return rows_.id_of({pid, tid}); }
  std::uint32_t value(std::string_view text) { return values_.id_of({{}, text}); }
  std::uint32_t key(std::string_view name);
  std::uint32_t key_list(std::span<const std::uint32_t> keys);
  std::uint32_t signature(const EventRecord& event, std::span<const Arg> kept);

  /// For a number that `key` gave.
  bool is_wanted(std::uint32_t key) const { return uses_[key] == Use::keep; }

 private:
  enum class Use : std::uint8_t { undecided, keep, ignore };

  InternerCache labels_;
  InternerCache rows_;
  InternerCache keys_;
  InternerCache values_;
  InternerCache key_lists_;
  InternerCache signatures_;
  const util::Globs& wanted_args_;
  std::vector<Use> uses_;  ///< By key.
  std::vector<std::uint32_t> words_;
};

}  // namespace tracevet::trace
