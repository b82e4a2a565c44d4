#include "trace/pieces.hpp"

#include <algorithm>
#include <utility>

#include "trace/json/event_parser.hpp"
#include "trace/json/syntax.hpp"

namespace tracevet::trace {
namespace {

/// The length of the text up to the comma in its last `}, {"`, or 0.
std::size_t last_cut(std::string_view text) {
  constexpr std::string_view pattern_backwards = "\"{,}";
  std::size_t matched = 0;
  std::size_t cut = 0;
  for (std::size_t index = text.size(); index-- > 0;) {
    const char next = text[index];
    if (is_space(next)) continue;
    if (next != pattern_backwards[matched]) matched = 0;
    if (next != pattern_backwards[matched]) continue;
    if (next == ',') cut = index + 1;
    if (++matched == pattern_backwards.size()) return cut;
  }
  return 0;
}

}  // namespace

bool PieceCutter::next(Piece& piece) {
  // The first piece has the header, and so goes the slow way.
  constexpr std::size_t first_size = 16 << 10;
  const std::size_t size =
      std::exchange(is_first_, false) ? std::min(piece_size_, first_size) : piece_size_;
  const std::size_t room = remainder_.size() + size;
  const std::size_t needed = EventParser::lead + room + EventParser::padding;
  if (piece.buffer.size() < needed) piece.buffer.resize(needed + (needed / 16));
  const std::span<char> space = std::span(piece.buffer).subspan(EventParser::lead, room);
  const std::size_t carried = remainder_.copy(space.data(), room);
  const std::string_view text(space.data(), carried + input_.read(space.subspan(carried)));

  const std::size_t cut = last_cut(text);
  piece.seems_to_end_event = cut > 0;
  piece.text = space.first(cut > 0 ? cut : text.size());
  remainder_ = text.substr(piece.text.size());
  return !text.empty();
}

}  // namespace tracevet::trace
