#pragma once

#include <cstddef>
#include <cstdint>

#include "config/table.hpp"
#include "util/error.hpp"

namespace tracevet::trace {

class LimitPassed : public util::Error {
 public:
  using Error::Error;
};

/// Past any of these a file is refused. Real traces stay far below them.
struct Limits {
  static constexpr int nesting = 256;
  static constexpr std::size_t header_keys = 100'000;
  // The effort that mending may take, which keeps its time linear in the size of the file.
  static constexpr std::int64_t looks_per_byte = 32;
  static constexpr std::int64_t spare_looks = 20'000'000;
  std::size_t event_megabytes = 64;  ///< Also bounds a header value, and a packet.
  std::uint64_t events = 500'000'000;

  /// Throws LimitPassed if a file cannot have that many events.
  void require_room(std::uint64_t count) const;

  /// Reads the `[limits]` table.
  static Limits parse(const config::Table& table);
};

}  // namespace tracevet::trace
