#pragma once

// A writer repeats a few skeletons byte for byte: the keys, punctuation and spaces between an
// event's values. Once simdjson has vouched for a skeleton, another event with the same one is
// strict JSON if the values in its gaps are.

#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "trace/json/gap.hpp"

namespace tracevet::trace {

/// Text that must be there, and the gap after it.
class Bone {
 public:
  Bone(std::string_view text, const Gap& gap);

  /// Reads 32 bytes at `next`, even beyond `end`, where they must be zeros.
  bool starts(const char* next, const char* end) const {
    std::array<Block, 2> found;  // NOLINT(*-member-init)
    std::memcpy(&found, next, sizeof found);
    const Block differences =
        ((found[0] ^ head_[0]) & mask_[0]) | ((found[1] ^ head_[1]) & mask_[1]);
    if ((differences[0] | differences[1]) != 0) return false;
    return size() <= sizeof found || std::string_view(next, end).starts_with(text_);
  }

  std::size_t size() const { return text_.size(); }
  bool is(std::string_view text, const Gap& gap) const {
    return text == text_ && gap.use == use && gap.type == type;
  }

  /// Skeletons that start alike share bones. Those that can follow one bone form a ring, and
  /// `likeliest` is the one that did so last. After a skeleton's last bone come the first ones.
  Bone* likeliest = nullptr;
  Bone* sibling = this;
  GapUse use;
  JsonType type;

  // Of a skeleton's last bone.
  std::uint32_t newlines = 0;
  std::uint32_t indent = 0;  ///< The white space before the event.
  std::uint32_t indent_newlines = 0;

 private:
  using Block = std::uint64_t __attribute__((vector_size(16)));

  std::array<Block, 2> head_{};
  std::array<Block, 2> mask_{};
  std::string text_;
};

/// The skeletons that one thread has learned.
class Skeletons {
 public:
  Skeletons() = default;
  Skeletons(const Skeletons&) = delete;
  Skeletons& operator=(const Skeletons&) = delete;
  ~Skeletons() = default;

  /// `event` is strict JSON, with the white space before it and the comma after it.
  void learn(std::string_view event, std::span<const Gap> gaps);

  /// One of the first bones, or null.
  Bone* first() const { return first_; }

  /// Whether it holds so much that it should start afresh.
  bool is_full() const { return bytes_ > (2U << 20U); }
  void clear();

 private:
  /// Null if the ring is too large to search.
  Bone* find_or_add(Bone*& ring, std::string_view text, const Gap& gap);

  std::deque<Bone> bones_;
  Bone* first_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace tracevet::trace
