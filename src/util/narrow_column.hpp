#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <span>

#include "util/column.hpp"

namespace tracevet::util {

/// What a NarrowColumn counts from.
enum class Origin : std::uint8_t {
  zero,
  block,  ///< The first value of each block that is not 0. For times and ids, which creep upwards.
};

/// Holds any 64-bit integers, in the space of `Narrow` for those that are near their origin. The
/// others are kept apart, and the lowest values of `Narrow` say where.
template <std::signed_integral Narrow, Origin From>
class NarrowColumn {
 public:
  std::size_t size() const { return codes_.size(); }

  [[gnu::always_inline]] std::int64_t operator[](std::size_t index) const {
    const Narrow code = codes_[index];
    if (code <= zero_code) [[unlikely]]
      return code == zero_code ? 0 : outlier(index);
    if constexpr (From == Origin::zero) return code;
    return static_cast<std::int64_t>(blocks_[index / block_size].origin + code);
  }

  void set_to_zero(std::size_t index) { codes_[index] = zero_code; }

  /// Adds `value_of(item)` for each item.
  template <typename Items, typename ValueOf>
  void append(const Items& items, const ValueOf& value_of) {
    std::size_t index = size();
    auto next = codes_.extend(std::size(items)).begin();
    std::uint64_t origin = index == 0 ? 0 : blocks_.back().origin;
    for (const auto& item : items) {
      if (index++ % block_size == 0) {
        origin = 0;
        blocks_.push_back({.first_outlier = outliers_.size()});
      }
      const auto value = static_cast<std::uint64_t>(value_of(item));
      if constexpr (From == Origin::block) {
        if (origin == 0) blocks_.back().origin = origin = value;
      }
      const std::uint64_t code = From == Origin::block && value == 0 ? zero_code : value - origin;
      const bool fits = code - (zero_code + 1) < std::uint64_t{highest_code - zero_code};
      *next++ = fits || value == 0 ? static_cast<Narrow>(code) : add_outlier(value);
    }
  }

 private:
  static constexpr int block_size = 256;
  static constexpr std::int64_t lowest_code = std::numeric_limits<Narrow>::min();
  static constexpr std::int64_t highest_code = std::numeric_limits<Narrow>::max();
  static constexpr Narrow zero_code = lowest_code + block_size;

  struct Block {
    std::uint64_t origin = 0;  ///< Unsigned, so that distances wrap around.
    std::size_t first_outlier = 0;
  };

  [[gnu::noinline, gnu::pure]] std::int64_t outlier(std::size_t index) const {
    return outliers_[blocks_[index / block_size].first_outlier + (codes_[index] - lowest_code)];
  }

  [[gnu::noinline]] Narrow add_outlier(std::uint64_t value) {
    const std::size_t index = outliers_.size() - blocks_.back().first_outlier;
    outliers_.push_back(static_cast<std::int64_t>(value));
    return static_cast<Narrow>(lowest_code + static_cast<std::int64_t>(index));
  }

  Column<Narrow> codes_;
  Column<Block> blocks_;
  Column<std::int64_t> outliers_;
};

}  // namespace tracevet::util
