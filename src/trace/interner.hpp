#pragma once

#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tracevet::trace {

/// Two strings that go together, such as a category and a name. One string alone is `second`.
struct TextPair {
  std::string_view first;
  std::string_view second;

  bool operator==(const TextPair&) const = default;
};

/// Keeps one copy of each pair, and numbers them. Threads may add at the same time, so the order of
/// the numbers means nothing.
class Interner {
 public:
  struct Entry {
    TextPair text;
    std::uint32_t id = 0;
  };

  Entry add(TextPair text);

  // Not while other threads add.
  std::optional<std::uint32_t> find(TextPair text) const;
  const std::vector<TextPair>& all() const { return by_id_; }

 private:
  struct Hash {
    std::size_t operator()(TextPair text) const;
  };

  std::mutex mutex_;
  std::deque<std::string> storage_;
  std::vector<TextPair> by_id_;
  std::unordered_map<TextPair, std::uint32_t, Hash> ids_;
};

/// One thread's way into an Interner, which takes the lock only for text it has not met lately.
class InternerCache {
 public:
  explicit InternerCache(Interner& interner)
      : interner_(interner), slots_(std::size_t{1} << slot_bits, interner.add({})) {}

  std::uint32_t id_of(TextPair text) {
    const std::uint64_t mixed = ((sample(text.first) * multiplier) ^ sample(text.second));
    Interner::Entry& slot = slots_[(mixed * multiplier) >> (64U - slot_bits)];
    if (slot.text != text) slot = interner_.add(text);
    return slot.id;
  }

 private:
  static constexpr unsigned slot_bits = 11;
  static constexpr std::uint64_t multiplier = 0x9E37'79B9'7F4A'7C15;

  /// A hash of a few bytes: kernel names are long, and a collision only costs a lookup.
  static std::uint64_t sample(std::string_view text) {
    std::uint64_t hash = text.size();
    if (text.size() < sizeof hash) {
      for (const char byte : text) hash = (hash << 8U) | static_cast<unsigned char>(byte);
      return hash;
    }
    const std::size_t last = text.size() - sizeof hash;
    for (const std::size_t at : {std::size_t{0}, last / 2, last}) {
      std::uint64_t word = 0;
      std::memcpy(&word, &text[at], sizeof word);
      hash = ((hash ^ word) * multiplier) ^ (hash >> 32U);
    }
    return hash;
  }

  Interner& interner_;
  std::vector<Interner::Entry> slots_;
};

}  // namespace tracevet::trace
