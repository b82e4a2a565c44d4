#include "trace/reader.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "trace/event_parser.hpp"
#include "trace/pieces.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tracevet::trace {
namespace {

/// Takes a file's pieces in order. A piece that a thread has parsed ahead is right if the text
/// before it ended between two events. Any other goes through the Scanner.
class Assembler final : private ScanListener {
 public:
  Assembler(Contents& contents, const ReadOptions& options)
      : contents_(contents),
        limits_(options.limits),
        scanner_(*this, options.limits),
        parser_(*contents.dictionaries, options.wanted_args) {}

  void take(const Piece& piece, const EventParser* parsed) {
    if (parsed != nullptr && scanner_.awaits_event()) {
      append(parsed->batch(), scanner_.place());
      scanner_.skip_events(piece.text.size(), parsed->newlines());
    } else {
      scanner_.feed({piece.text.data(), piece.text.size()});
    }
  }

  void finish() { contents_.outline = scanner_.finish(); }

 private:
  void on_header_key(std::string_view key, std::string_view value) override {
    contents_.header.add(key, value);
  }

  void on_event(std::string_view event, model::Place place) override {
    buffer_.assign(EventParser::lead, ' ').append(event).append(1 + EventParser::padding, ' ');
    if (!parser_.parse(std::span(buffer_).subspan(EventParser::lead, event.size() + 1))) {
      throw std::logic_error(fmt::format("the event on line {} was mended wrongly", place.line));
    }
    append(parser_.batch(), place);
  }

  void append(const Columns& batch, model::Place origin) {
    if (contents_.columns.size() + batch.size() > limits_.events) {
      throw LimitPassed(
          "it has more than {}, which is the limit; raise limits.events in tracevet.toml",
          util::count_of(limits_.events, "event"));
    }
    contents_.columns.append(batch, origin);
  }

  Contents& contents_;
  Limits limits_;
  Scanner scanner_;
  EventParser parser_;
  std::string buffer_;
};

/// Each thread in turn takes a piece, which is where decompression happens, parses it while others
/// do the same, and hands it over when its turn comes.
class Pipeline {
 public:
  Pipeline(Input& input, Contents& contents, const ReadOptions& options)
      : options_(options),
        dictionaries_(*contents.dictionaries),
        cutter_(input, options.piece_size),
        assembler_(contents, options) {}

  void run() {
    util::parallel_for(options_.threads, options_.threads, [&](std::size_t) {
      try {
        work();
      } catch (...) {
        const std::scoped_lock lock(turn_mutex_);
        abandoned_ = true;
        turn_changed_.notify_all();
        throw;
      }
    });
    assembler_.finish();
  }

 private:
  void work() {
    EventParser parser(dictionaries_, options_.wanted_args);
    Piece piece;
    while (const auto ticket = take_piece(piece)) {
      const bool parsed = piece.seems_to_end_event && parser.parse(piece.text);
      std::unique_lock lock(turn_mutex_);
      turn_changed_.wait(lock, [&] { return turn_ == *ticket || abandoned_; });
      if (abandoned_) return;
      assembler_.take(piece, parsed ? &parser : nullptr);
      ++turn_;
      turn_changed_.notify_all();
    }
  }

  std::optional<std::uint64_t> take_piece(Piece& piece) {
    const std::scoped_lock lock(input_mutex_);
    return cutter_.next(piece) ? std::optional(tickets_++) : std::nullopt;
  }

  const ReadOptions& options_;
  Dictionaries& dictionaries_;

  std::mutex input_mutex_;
  PieceCutter cutter_;
  std::uint64_t tickets_ = 0;

  std::mutex turn_mutex_;
  std::condition_variable turn_changed_;
  Assembler assembler_;
  std::uint64_t turn_ = 0;
  bool abandoned_ = false;
};

void require_trace(const Contents& contents) {
  const Outline& outline = contents.outline;
  if (outline.is_bare_array) {
    const Columns& columns = contents.columns;
    const bool has_phase =
        std::ranges::any_of(columns.phase, [](char phase) { return phase != 0; });
    const bool is_empty =
        columns.size() == 0 && !outline.has_junk && outline.defects[Defect::unreadable].items == 0;
    if (!has_phase && !is_empty) throw NotATrace("it is a list, but not of trace events");
    return;
  }
  // A trace may be empty, or cut short before its events begin.
  const bool has_known_key = std::ranges::any_of(contents.header.entries(), [](const auto& entry) {
    return !Header::types_of(entry.path).empty();
  });
  const bool is_stub = contents.header.entries().empty() || has_known_key;
  const bool is_unfinished = outline.defects[Defect::cut_short].items > 0 || outline.is_blank;
  if (!outline.has_events_key && !(is_stub && is_unfinished)) {
    throw NotATrace("it has no \"traceEvents\"");
  }
}

}  // namespace

Contents read_contents(std::unique_ptr<Source> file, const ReadOptions& options) {
  Input input(std::move(file));
  Contents contents;
  Pipeline(input, contents, options).run();
  contents.encoding = input.encoding();
  contents.damage = input.damage();
  require_trace(contents);
  return contents;
}

}  // namespace tracevet::trace
