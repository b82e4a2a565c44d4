#include "trace/json/reader.hpp"

#include <algorithm>

#include "trace/json/pipeline.hpp"
#include "trace/json/scanner.hpp"

namespace tracevet::trace {
namespace {

/// Takes a file's pieces in order. A piece that a thread has parsed ahead is right if the text
/// before it ended between two events. Any other goes through the Scanner.
class Assembler final : private ScanListener {
 public:
  Assembler(Contents& contents, const ReadOptions& options)
      : contents_(contents), options_(options), scanner_(*this, options.limits) {}

  void take(const ParsedPiece& parsed) {
    const std::span<char> text = parsed.piece.text;
    if (parsed.is_run_of_events && scanner_.awaits_event()) {
      append(parsed.run.batch, scanner_.place());
      scanner_.skip_events(text.size(), parsed.run.newlines);
    } else {
      scanner_.feed({text.data(), text.size()});
    }
  }

  void finish() { contents_.outline = scanner_.finish(); }

 private:
  void on_header_key(std::string_view key, std::string_view value) override {
    contents_.header.add(key, value);
  }

  void on_event(std::string_view event, model::Place place) override {
    buffer_.assign(EventParser::lead, ' ').append(event).append(1 + EventParser::padding, ',');
    if (!parser_.parse(std::span(buffer_).subspan(EventParser::lead, event.size() + 1), mended_)) {
      throw std::logic_error(fmt::format("the event on line {} was mended wrongly", place.line));
    }
    append(mended_.batch, place);
  }

  void append(const Batch& batch, model::Place origin) {
    options_.limits.require_room(contents_.columns.size() + batch.events.size());
    contents_.columns.append(batch, origin);
  }

  Contents& contents_;
  const ReadOptions& options_;
  Scanner scanner_;
  EventParser parser_{*contents_.dictionaries, options_.wanted_args};
  std::string buffer_;
  EventRun mended_;
};

}  // namespace

void read_json(Input& input, const ReadOptions& options, Contents& contents) {
  Assembler assembler(contents, options);
  parse_pieces(input, options, *contents.dictionaries,
               [&](const ParsedPiece& parsed) { assembler.take(parsed); });
  assembler.finish();
}

void require_json_trace(const Contents& contents) {
  const Outline& outline = contents.outline;
  if (outline.is_bare_array) {
    const Columns& columns = contents.columns;
    bool has_phase = false;
    for (std::size_t index = 0; index < columns.signatures.size(); ++index)
      has_phase |= columns.signature_counts[index] > 0 && columns.signatures[index].phase != 0;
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

}  // namespace tracevet::trace
