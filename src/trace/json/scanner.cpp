#include "trace/json/scanner.hpp"

#include <algorithm>
#include <utility>

#include "trace/json/mender.hpp"
#include "trace/json/syntax.hpp"
#include "util/text.hpp"

namespace tracevet::trace {
namespace {

constexpr std::size_t megabyte = 1 << 20;
// Headers can hold secrets, so their text is never shown.
constexpr std::string_view header_excerpt = "in the header";

std::string excerpt(std::string_view item, std::size_t index) {
  constexpr std::size_t reach = 36;
  index = std::min(index, item.size());
  std::size_t first = index;
  while (first > 0 && index - first < reach && item[first - 1] != '\n') --first;
  while (first < index && (item[first] & 0xC0) == 0x80) ++first;
  const std::string_view line = item.substr(first, item.find('\n', index) - first);
  return util::shorten(util::trim(line), 2 * reach);
}

std::string_view why_not_json(std::string_view start) {
  for (const std::string_view magic : {"PK\x03\x04", "BZh",
                                       "\xfd"
                                       "7zXZ",
                                       "7z\xbc\xaf"}) {
    if (start.starts_with(magic)) return "it is an archive that must be unpacked first";
  }
  if (start.starts_with("version https://git-lfs")) return "it is a pointer; run `git lfs pull`";
  if (start.starts_with("```"))
    return "it is in a Markdown fence, whose lines must be deleted first";
  return "it does not start as JSON";
}

}  // namespace

/// One walk over the pending text. Each step either takes a whole item or changes nothing.
class Scanner::Pass {
 public:
  Pass(Scanner& scanner, Text text)
      : s_(scanner), text_(text), lexer_(scanner.pending_, scanner.patience_) {}

  /// Returns how much text was used.
  std::size_t run() {
    while (true) {
      std::size_t next = at_;
      while (next < size() && is_space(lexer_.text()[next])) ++next;
      advance(s_.part_ == Part::ignored ? size() : next);
      if (at_ == size() || !step()) break;
    }
    s_.patience_ = lexer_.patience();
    return at_;
  }

 private:
  std::size_t size() const { return lexer_.text().size(); }

  bool step() {
    lexer_.forget_end();
    const int next = lexer_.at(at_);
    if (s_.part_ == Part::start) return open(next);
    if (s_.part_ == Part::after_end) {
      note(Defect::trailing_text, at_, "after the closing bracket");
      s_.part_ = Part::ignored;
      return true;
    }
    if (next == ',') return comma();
    if (s_.part_ == Part::header) return next == '}' ? close_header() : header_key();
    return next == ']' ? close_events() : event();
  }

  bool open(int bracket) {
    if (bracket != '{' && bracket != '[') throw NotATrace(why_not_json(lexer_.text()));
    s_.outline_.is_blank = false;
    s_.outline_.is_bare_array = bracket == '[';
    s_.part_ = bracket == '[' ? Part::events : Part::header;
    s_.listener_.on_open(static_cast<char>(bracket));
    advance(at_ + 1);
    return true;
  }

  bool comma() {
    if (std::exchange(s_.needs_comma_, false)) {
      s_.last_comma_ = s_.place_;
    } else {
      note(Defect::stray_comma, at_, "where no item precedes it");
    }
    advance(at_ + 1);
    return true;
  }

  void close(Part next) {
    if (const auto comma = std::exchange(s_.last_comma_, std::nullopt)) {
      s_.outline_.defects.add(Defect::stray_comma, *comma, "before a closing bracket");
    }
    s_.listener_.on_close();
    s_.part_ = next;
    s_.needs_comma_ = true;
    advance(at_ + 1);
  }

  bool close_events() {
    std::size_t next = lexer_.after_space(at_ + 1);
    if (lexer_.at(next) == ',') next = lexer_.after_space(next + 1);
    if (lexer_.at(next) == '{') return drop(at_);  // More events follow, so it is a stray one.
    if (must_wait(at_ + 1)) return false;
    close(s_.outline_.is_bare_array ? Part::after_end : Part::header);
    return true;
  }

  bool close_header() {
    // Before the events, this brace may be what is left of a broken value.
    if (!s_.outline_.has_events_key &&
        lexer_.at(lexer_.after_space(at_ + 1)) != TolerantLexer::end) {
      return drop(at_);
    }
    if (must_wait(at_ + 1)) return false;
    close(Part::after_end);
    return true;
  }

  bool event() {
    if (s_.paths_ == Paths::restored && s_.outline_.defects[Defect::raw_backslash].items > 0)
      value_.distrust_paths();
    if (!value_.mend(at_, Position::element)) return drop(value_.stop());
    if (must_wait(value_.stop())) return false;
    const bool is_junk = !value_.json().starts_with('{') && !value_.spots().empty();
    if (is_junk) return drop(at_);
    begin_item();
    for (const auto& [defect, index] : value_.spots()) {
      note(defect, index, excerpt(lexer_.text().substr(at_, value_.stop() - at_), index - at_));
    }
    s_.listener_.on_event(value_.json(), s_.place_);
    advance(value_.stop());
    return true;
  }

  bool header_key() {
    if (!key_.mend(at_, Position::key)) return drop_header_key(key_.stop());
    const bool is_events_key = key_.json() == events_key;
    if (!is_events_key && !key_.spots().empty() && swallows_events(key_.stop())) return drop(at_);
    const std::size_t colon = lexer_.after_space(key_.stop());
    if (lexer_.at(colon) != ':') return drop(colon);
    const std::size_t value = lexer_.after_space(colon + 1);
    const bool opens_events = is_events_key && lexer_.at(value) == '[';
    if (!opens_events && !value_.mend(value, Position::member))
      return drop_header_key(value_.stop());
    const std::size_t stop = opens_events ? value + 1 : value_.stop();
    // A value that lacks a closing bracket takes the file's own, and all that comes before it.
    const bool is_suspect =
        !value_.spots().empty() || lexer_.at(lexer_.after_space(stop)) == TolerantLexer::end;
    if (!is_events_key && is_suspect && swallows_events(stop)) return drop(value);
    if (must_wait(stop)) return false;

    if (++s_.header_keys_ > Limits::header_keys) {
      throw LimitPassed("it has more than {} header keys, which is the limit",
                        util::with_commas(Limits::header_keys));
    }
    begin_item();
    s_.outline_.has_events_key |= is_events_key;
    for (const auto& spot : key_.spots()) note(spot.defect, spot.index, header_excerpt);
    if (opens_events) {
      s_.listener_.on_events_key();
      s_.listener_.on_open('[');
      s_.part_ = Part::events;
      s_.needs_comma_ = false;
    } else {
      for (const auto& spot : value_.spots()) note(spot.defect, spot.index, header_excerpt);
      s_.listener_.on_header_key(key_.json(), value_.json());
    }
    advance(stop);
    return true;
  }

  bool swallows_events(std::size_t stop) const {
    const std::string_view item = lexer_.text().substr(at_, stop - at_);
    return !s_.outline_.has_events_key && item.find(events_key) != std::string_view::npos;
  }

  bool drop_header_key(std::size_t trouble) {
    if (trouble < size()) return drop(trouble);
    if (swallows_events(trouble)) {
      // What makes it too large is the events, and no more of them can change that.
      if (size() - at_ > s_.limits_.event_megabytes * megabyte) lexer_.forget_end();
      return drop(at_);
    }
    if (must_wait(size())) return false;
    advance(size());  // It is cut short, and what looks like keys is within it.
    return true;
  }

  /// Gives up on the item that starts here, and that could be read as far as `trouble`.
  bool drop(std::size_t trouble) {
    const bool in_events = s_.part_ == Part::events;
    const std::size_t resume = in_events ? lexer_.next_event(at_) : lexer_.next_header_key(at_);
    if (must_wait(resume)) return false;
    const std::string_view item = lexer_.text().substr(at_, resume - at_);
    if (in_events && item.starts_with('{')) ++s_.outline_.dropped_events;
    if (in_events && !item.starts_with('{')) s_.outline_.has_junk = true;
    // At the end of the file, being cut short is the whole story.
    if (resume < size()) {
      trouble = std::min(trouble, resume - 1);
      note(Defect::unreadable, trouble, in_events ? excerpt(item, trouble - at_) : header_excerpt);
    }
    s_.needs_comma_ = false;
    s_.last_comma_.reset();
    advance(resume);
    return true;
  }

  /// Whether text that is yet to come could change how the item up to `stop` is read.
  bool must_wait(std::size_t stop) const {
    const bool waits = lexer_.saw_end() && text_ == Text::continues;
    const std::size_t limit = s_.limits_.event_megabytes * megabyte;
    if (waits ? size() - at_ > limit + megabyte : stop - at_ > limit && stop < size()) {
      throw LimitPassed(
          "the value on line {} is larger than {} MB, which is the limit; raise "
          "limits.event_megabytes in tracevet.toml if that is intended",
          s_.place_.line, s_.limits_.event_megabytes);
    }
    return waits;
  }

  void begin_item() {
    if (s_.needs_comma_) note(Defect::missing_comma, at_, "before this item");
    s_.needs_comma_ = true;
    s_.last_comma_.reset();
  }

  model::Place place_of(std::size_t index) const {
    return {.offset = s_.place_.offset + (index - at_),
            .line = s_.place_.line + count_newlines(lexer_.text().substr(at_, index - at_))};
  }

  void note(Defect defect, std::size_t index, std::string_view text) {
    s_.outline_.defects.add(defect, place_of(index), std::string(text));
  }

  void advance(std::size_t index) {
    s_.place_ = place_of(index);
    at_ = index;
  }

  Scanner& s_;
  Text text_;
  TolerantLexer lexer_;
  Mender key_{lexer_};
  Mender value_{lexer_};
  std::size_t at_ = 0;
};

void Scanner::feed(std::string_view text) {
  pending_.append(text);
  patience_ += Limits::looks_per_byte * std::ssize(text);
  // Waiting for a long item's text to double keeps the repeated attempts linear in all.
  const bool is_past_limit = pending_.size() > (limits_.event_megabytes + 1) * megabyte;
  if (pending_.size() >= 2 * tried_size_ || is_past_limit) scan_pending(Text::continues);
}

void Scanner::scan_pending(Text text) {
  pending_.erase(0, Pass(*this, text).run());
  tried_size_ = pending_.size();
}

void Scanner::skip_events(std::uint64_t bytes, std::uint64_t newlines) {
  place_ = {.offset = place_.offset + bytes, .line = place_.line + newlines};
  last_comma_ = {.offset = place_.offset - 1, .line = place_.line};
}

Outline Scanner::finish() {
  scan_pending(Text::ends);
  outline_.ends_among_events = part_ == Part::events;
  if (part_ == Part::header || part_ == Part::events) {
    outline_.defects.add(
        Defect::cut_short, place_,
        part_ == Part::events ? "the text ends among the events" : "the text ends in the header");
  }
  return std::move(outline_);
}

}  // namespace tracevet::trace
