#include "trace/json/mender.hpp"

#include <algorithm>

#include "trace/json/spelling.hpp"
#include "trace/json/syntax.hpp"
#include "trace/limits.hpp"
#include "util/utf8.hpp"

namespace tracevet::trace {

bool Mender::mend(std::size_t from, Position position) {
  at_ = copied_ = from;
  mended_.clear();
  spots_.clear();
  if (!value(position, 0)) return false;
  json_ = lexer_.text().substr(copied_, at_ - copied_);
  if (!spots_.empty()) json_ = mended_.append(json_);
  return true;
}

/// Puts `text` in place of the next `length` bytes, and moves past them.
void Mender::replace(std::size_t length, std::string_view text, Defect defect) {
  if (std::ranges::count(spots_, defect, &Spot::defect) == 0) spots_.push_back({defect, at_});
  mended_.append(lexer_.text().substr(copied_, at_ - copied_)).append(text);
  at_ += length;
  copied_ = at_;
}

bool Mender::value(Position position, int depth) {
  const int first = lexer_.at(at_);
  if (first == '"') return string(position);
  if (position == Position::key || (first != '{' && first != '[')) return bare_token(position);
  if (depth >= Limits::nesting) {
    throw LimitPassed("values are nested more than {} deep, which is the limit", Limits::nesting);
  }
  return container(first == '{' ? '}' : ']', depth + 1);
}

bool Mender::container(char closer, int depth) {
  ++at_;
  bool needs_comma = false;
  while (true) {
    at_ = lexer_.after_space(at_);
    const int next = lexer_.at(at_);
    if (next == closer) break;
    if (next == ',') {
      const int following = lexer_.at(lexer_.after_space(at_ + 1));
      if (needs_comma && following != ',' && following != closer) {
        ++at_;
        needs_comma = false;
      } else {
        replace(1, "", Defect::stray_comma);
      }
      continue;
    }
    if (needs_comma) {
      // Anything else here more likely means that a bracket is missing.
      if (next != '"' && (closer == '}' || (next != '{' && next != '['))) return false;
      replace(0, ",", Defect::missing_comma);
    }
    if (!(closer == '}' ? member(depth) : value(Position::element, depth))) return false;
    needs_comma = true;
  }
  ++at_;
  return true;
}

bool Mender::member(int depth) {
  if (!value(Position::key, depth)) return false;
  at_ = lexer_.after_space(at_);
  if (lexer_.at(at_) != ':') return false;
  at_ = lexer_.after_space(at_ + 1);
  return value(Position::member, depth);
}

bool Mender::string(Position position) {
  const auto closing = lexer_.string_end(at_ + 1, position);
  if (!closing) {
    at_ = lexer_.text().size();
    return false;
  }
  ++at_;
  escape_content(closing->index);
  if (closing->has_quote) {
    ++at_;
  } else {
    replace(0, "\"", Defect::missing_quote);
  }
  return true;
}

void Mender::escape_content(std::size_t stop) {
  const std::string_view text = lexer_.text().substr(0, stop);
  // One bad escape shows that the writer escaped nothing: in "C:\new\dir", \n is no newline.
  const std::string_view content = text.substr(at_);
  const bool backslashes_are_text =
      !has_only_valid_escapes(content) || (distrusts_paths_ && is_raw_frame_path(content));
  while (at_ < stop) {
    const auto byte = static_cast<unsigned char>(text[at_]);
    if (byte == '\\' && backslashes_are_text) {
      replace(1, "\\\\", Defect::raw_backslash);
    } else if (byte == '\\') {
      const Escape escape = read_escape(text.substr(at_));
      if (escape.is_lone_surrogate) {
        replace(escape.size, "\\ufffd", Defect::bad_encoding);
      } else {
        at_ += escape.size;
      }
    } else if (byte == '"') {
      replace(1, "\\\"", Defect::raw_quote);
    } else if (byte < 0x20) {
      replace(1, escape_control(byte), Defect::control_character);
    } else if (byte < 0x80) {
      ++at_;
    } else if (const auto character = util::decode_utf8(text.substr(at_))) {
      at_ += character->size;
    } else {
      replace(1, "\\ufffd", Defect::bad_encoding);
    }
  }
}

bool Mender::bare_token(Position position) {
  const std::size_t stop = lexer_.token_end(at_, position);
  const std::string_view token = lexer_.text().substr(at_, stop - at_);
  const int next = lexer_.at(stop);
  if (lexer_.at(lexer_.after_space(stop)) == TolerantLexer::end) {
    at_ = lexer_.text().size();  // The token may have been longer.
    return false;
  }

  if (token.empty()) {
    if (position != Position::member || (next != ',' && next != '}')) return false;
    replace(0, "null", Defect::missing_value);
  } else if (next == '"' && lexer_.may_follow(stop + 1, position)) {
    replace(0, "\"", Defect::missing_quote);
    escape_content(stop);
    ++at_;
  } else if (position == Position::key) {
    quote_token(stop, Defect::missing_quote);
  } else if (is_literal(token) || number_form(token) != NumberForm::invalid) {
    at_ = stop;
  } else if (const Respelling fix = respell(token); fix.json.empty()) {
    quote_token(stop, fix.defect);
  } else {
    replace(token.size(), fix.json, fix.defect);
  }
  return true;
}

void Mender::quote_token(std::size_t stop, Defect defect) {
  replace(0, "\"", defect);
  escape_content(stop);
  replace(0, "\"", defect);
}

}  // namespace tracevet::trace
