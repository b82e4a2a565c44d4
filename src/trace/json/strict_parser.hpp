#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "trace/dictionaries.hpp"
#include "trace/json/gap.hpp"

namespace tracevet::trace {

struct ParsedEvent {
  EventRecord record;  ///< It lacks its place.
  std::vector<Arg> kept;
  /// In the order of the text. Empty if the event is too odd for its skeleton to be learned.
  std::vector<Gap> gaps;
};

/// Reads one event of any form, with simdjson. It is what defines an event's meaning.
class StrictParser {
 public:
  explicit StrictParser(EventEncoder& encoder);
  StrictParser(const StrictParser&) = delete;
  StrictParser& operator=(const StrictParser&) = delete;
  ~StrictParser();

  /// `json` is an array of one element, with simdjson's padding after it. Returns null unless it
  /// is strict JSON. The result is valid until the next call.
  const ParsedEvent* parse(std::string_view json);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace tracevet::trace
