#pragma once

#include <functional>

#include "trace/contents.hpp"
#include "trace/json/event_parser.hpp"
#include "trace/pieces.hpp"

namespace tracevet::trace {

struct ParsedPiece {
  Piece piece;
  bool is_run_of_events = false;  ///< In strict JSON. If not, `run` means nothing.
  EventRun run;
};

/// Cuts the input into pieces, parses those on all threads, and gives each to `take`: one at a
/// time, and in the file's order.
void parse_pieces(Input& input, const ReadOptions& options, Dictionaries& dictionaries,
                  const std::function<void(const ParsedPiece&)>& take);

}  // namespace tracevet::trace
