#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/json/skeletons.hpp"

namespace tracevet::trace {

/// An event's skeleton, and the values in its gaps that are part of its signature.
struct Spelling {
  Bone* last_bone = nullptr;
  std::uint64_t pid = 0;
  std::uint64_t tid = 0;
  std::string_view name;  ///< As written. Eight bytes after it must be readable.
};

/// The signatures that one thread has met, by their spelling. A name that is found here is known to
/// be valid, and needs no unescaping.
class SignatureCache {
 public:
  [[gnu::always_inline]] std::optional<std::uint32_t> find(const Spelling& spelling) const {
    if (entries_.empty()) return std::nullopt;
    for (std::uint32_t slot = slot_of(spelling), tries = 0; tries < most_tries; ++tries, ++slot) {
      if (slots_[slot] == 0) break;
      const Entry& entry = entries_[slots_[slot] - 1];
      if (entry.last_bone == spelling.last_bone && entry.pid == spelling.pid &&
          entry.tid == spelling.tid && entry.name == spelling.name)
        return entry.signature;
    }
    return std::nullopt;
  }

  void add(const Spelling& spelling, std::uint32_t signature) {
    if (entries_.size() == most_entries || name_bytes_ > most_name_bytes) clear();
    slots_.resize((std::size_t{1} << slot_bits) + most_tries);
    std::uint32_t slot = slot_of(spelling);
    for (unsigned tries = 1; tries < most_tries && slots_[slot] != 0; ++tries) ++slot;
    entries_.push_back(
        {spelling.last_bone, spelling.pid, spelling.tid, std::string(spelling.name), signature});
    slots_[slot] = static_cast<std::uint16_t>(entries_.size());
    name_bytes_ += spelling.name.size();
  }

  void clear() { *this = {}; }

 private:
  static constexpr unsigned slot_bits = 16;
  static constexpr unsigned most_tries = 8;
  static constexpr std::size_t most_entries = 32'768;
  static constexpr std::size_t most_name_bytes = 16 << 20;

  struct Entry {
    const Bone* last_bone;
    std::uint64_t pid;
    std::uint64_t tid;
    std::string name;
    std::uint32_t signature;
  };

  static std::uint32_t slot_of(const Spelling& spelling) {
    constexpr std::uint64_t multiplier = 0x9E37'79B9'7F4A'7C15;
    const auto word_at = [](const char* bytes) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes, sizeof word);
      return word;
    };
    std::uint64_t hash = std::bit_cast<std::uintptr_t>(spelling.last_bone) + (spelling.pid << 40U) +
                         (spelling.tid * multiplier);
    std::string_view rest = spelling.name;
    for (; rest.size() > 8; rest.remove_prefix(8))
      hash = std::rotl(hash, 5) + (word_at(&rest.front()) * multiplier);
    if (!rest.empty()) hash ^= word_at(&rest.front()) << (64 - (8 * rest.size()));
    return static_cast<std::uint32_t>(((hash ^ (hash >> 32U)) * multiplier) >> (64 - slot_bits));
  }

  std::vector<std::uint16_t> slots_;  ///< Indexes into `entries_`, from 1.
  std::vector<Entry> entries_;
  std::size_t name_bytes_ = 0;
};

}  // namespace tracevet::trace
