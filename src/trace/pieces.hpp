#pragma once

#include <span>
#include <string>
#include <vector>

#include "trace/input/input.hpp"

namespace tracevet::trace {

/// A stretch of a trace's text, with the room around it that EventParser needs.
struct Piece {
  std::vector<char> buffer;
  std::span<char> text;
  /// It ends with the `},` of what looks like `}, {"`. That may yet lie inside an event.
  bool seems_to_end_event = false;
};

/// Cuts a text into pieces that can probably be parsed apart.
class PieceCutter {
 public:
  PieceCutter(Input& input, std::size_t piece_size) : input_(input), piece_size_(piece_size) {}

  /// Returns false after the last piece.
  bool next(Piece& piece);

 private:
  Input& input_;
  std::size_t piece_size_;
  std::string remainder_;
  bool is_first_ = true;
};

}  // namespace tracevet::trace
