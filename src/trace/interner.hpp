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
      : interner_(interner), slots_(std::size_t{1} << slot_bits, {.entry = interner.add({})}) {}

  std::uint32_t id_of(TextPair text) {
    const Ends first = Ends::of(text.first);
    const Ends second = Ends::of(text.second);
    Slot& slot =
        slots_[(((first.hash() * multiplier) + second.hash()) * multiplier) >> (64U - slot_bits)];
    const bool is_same = slot.first == first && slot.second == second &&
                         (first.are_all() || slot.entry.text.first == text.first) &&
                         (second.are_all() || slot.entry.text.second == text.second);
    if (!is_same) [[unlikely]]
      slot = {first, second, interner_.add(text)};
    return slot.entry.id;
  }

 private:
  static constexpr unsigned slot_bits = 8;
  static constexpr std::uint64_t multiplier = 0x9E37'79B9'7F4A'7C15;

  /// The first and last bytes of a text. Most texts are so short that there are no others.
  struct Ends {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::size_t size = 0;

    static Ends of(std::string_view text) {
      if (text.size() >= 8) return of<std::uint64_t>(text);
      if (text.size() >= 4) return of<std::uint32_t>(text);
      if (text.size() >= 2) return of<std::uint16_t>(text);
      return text.empty() ? Ends() : of<std::uint8_t>(text);
    }

    template <typename Word>
    static Ends of(std::string_view text) {
      Word head = 0;
      Word tail = 0;
      std::memcpy(&head, &text.front(), sizeof head);
      std::memcpy(&tail, &text[text.size() - sizeof tail], sizeof tail);
      return {head, tail, text.size()};
    }

    bool are_all() const { return size <= sizeof head + sizeof tail; }
    std::uint64_t hash() const { return ((head + size) * multiplier) ^ tail; }
    bool operator==(const Ends&) const = default;
  };

  struct Slot {
    Ends first;
    Ends second;
    Interner::Entry entry;
  };

  Interner& interner_;
  std::vector<Slot> slots_;
};

}  // namespace tracevet::trace
