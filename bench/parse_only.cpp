// The limit for `tracevet check`: the same pieces on the same threads, through simdjson's strict
// parser and nothing else. Usage: parse_only TRACE

#include <atomic>
#include <mutex>

#include <fmt/format.h>
#include <simdjson.h>

#include "trace/pieces.hpp"
#include "trace/reader.hpp"
#include "util/parallel.hpp"

namespace {

using namespace tracevet;

/// A run of events is made an array, in the room that a piece has around it.
bool parse(simdjson::dom::parser& parser, const trace::Piece& piece) {
  char* const array = piece.text.data() - 1;
  *array = '[';
  piece.text.back() = ']';
  return parser.parse(array, piece.text.size() + 1, false).error() == simdjson::SUCCESS;
}

/// Returns how many pieces were not runs of valid events.
unsigned parse_all(const char* path) {
  trace::Input input(trace::open_file(path));
  trace::PieceCutter cutter(input, trace::ReadOptions().piece_size);
  std::mutex mutex;
  const auto take = [&](trace::Piece& piece) {
    const std::scoped_lock lock(mutex);
    return cutter.next(piece);
  };

  std::atomic<unsigned> failures = 0;
  const unsigned threads = util::available_cores();
  util::parallel_for(threads, threads, [&](std::size_t) {
    simdjson::dom::parser parser;
    for (trace::Piece piece; take(piece);) {
      if (!parse(parser, piece)) ++failures;
    }
  });
  return failures;
}

}  // namespace

int main(int count, char** words) try {
  if (count != 2) throw util::Error("usage: parse_only TRACE");
  // The header and the closing brackets spoil the pieces at both ends.
  constexpr unsigned pieces_at_the_ends = 4;
  if (const unsigned failures = parse_all(words[1]); failures > pieces_at_the_ends) {
    throw util::Error("{} pieces could not be parsed, so the time means nothing", failures);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
