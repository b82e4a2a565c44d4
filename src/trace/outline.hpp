#pragma once

#include <cstdint>
#include <string_view>

#include "trace/defect.hpp"
#include "util/error.hpp"

namespace tracevet::trace {

/// The file is something else altogether, as opposed to a trace that was written badly.
class NotATrace : public util::Error {
 public:
  explicit NotATrace(std::string_view reason) : Error("{}", reason) {}
};

enum class Format : std::uint8_t { json, perfetto };

/// What a whole file turned out to be.
struct Outline {
  Format format = Format::json;
  bool is_blank = true;
  bool is_bare_array = false;
  bool has_events_key = false;
  bool ends_among_events = false;
  bool has_junk = false;             ///< Text among the events that was dropped, and was no event.
  std::uint64_t dropped_events = 0;  ///< Unreadable, or cut off.
  DefectLog defects;
};

}  // namespace tracevet::trace
