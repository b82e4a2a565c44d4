#include "util/redactor.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "util/text.hpp"

namespace tracevet::util {
namespace {

constexpr std::size_t seed_size = 4;
constexpr std::size_t shortest_value = 6;
constexpr std::size_t shortest_number = 8;
/// So much of a value does not occur by chance, even within a word.
constexpr std::size_t distinctive = 12;
/// So much is hidden even where nothing shows that the rest was cut off.
constexpr std::size_t long_part = 20;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_hex(char byte) { return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'f'); }
bool is_alnum(char byte) {
  return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/// The size of the escape, or else of the byte, that starts the text.
std::size_t escape_size(std::string_view text) {
  const auto with_digits = [&](std::size_t start, std::size_t count) -> std::size_t {
    const bool has_all =
        start + count <= text.size() && std::ranges::all_of(text.substr(start, count), is_hex);
    return has_all ? start + count : 1;
  };
  if (text.size() < 2) return 1;
  if (text[0] == '%') return with_digits(1, 2);
  if (text[0] == '&') {
    const std::size_t end = text.substr(0, 8).find_first_not_of("#0123456789agmloptqux", 1);
    return end != std::string_view::npos && text[end] == ';' ? end + 1 : 1;
  }
  // A colour, which a terminal does not show.
  if (text.starts_with("\x1b["))
    return std::min(text.find_first_not_of("0123456789;", 2), text.size() - 1) + 1;
  if (text[0] != '\\') return 1;
  if (text[1] == 'x') return with_digits(2, 2);
  if (text[1] == 'u') return with_digits(2, 4);
  return std::string_view("nrt").find(text[1]) == std::string_view::npos ? 1 : 2;
}

std::size_t slot_of(const char* seed) {
  std::uint32_t bytes = 0;
  std::memcpy(&bytes, seed, seed_size);
  return (bytes * 2'654'435'761U) >> 16U;
}

/// A text's words with a space before and after each, and where each character came from.
struct Words {
  explicit Words(std::string_view source) {
    for (std::size_t at = 0; at < source.size();) {
      const bool is_kept = is_alnum(source[at]);
      if (is_kept || text.back() != ' ') {
        text += is_kept ? source[at] : ' ';
        origins.push_back(at);
      }
      at += is_kept ? 1 : escape_size(source.substr(at));
    }
    text += ' ';
    origins.push_back(source.size());
  }

  std::string text = " ";
  std::vector<std::size_t> origins{0};
};

/// A stretch of a line's words that equals a stretch of a value.
struct Match {
  std::size_t start;
  std::size_t end;
  bool has_start;  ///< Of the value, as is the next.
  bool has_end;
};

bool gives_away(const Match& match, const Words& words, std::string_view line) {
  const std::size_t size = match.end - match.start;
  if (match.has_start && match.has_end) {
    const bool is_apart = words.text[match.start - 1] == ' ' && words.text[match.end] == ' ';
    return is_apart || size >= distinctive;
  }
  const auto has_ellipsis = [&](std::size_t at) {
    if (at + 1 == words.text.size()) return false;
    const std::string_view gap =
        line.substr(words.origins[at], words.origins[at + 1] - words.origins[at]);
    return gap.find("...") != std::string_view::npos || gap.find("…") != std::string_view::npos ||
           gap.find("\\u2026") != std::string_view::npos;
  };
  const bool is_cut = has_ellipsis(match.start - 1) || has_ellipsis(match.end);
  return size >= long_part ||
         (is_cut && size >= shortest_value && (match.has_start || match.has_end));
}

std::vector<std::string_view> hidden_parts(std::string_view line, const Words& words,
                                           const std::vector<bool>& is_hidden) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 1; at + 1 < is_hidden.size(); ++at) {
    if (!is_hidden[at]) continue;
    const std::string_view part =
        line.substr(words.origins[at], words.origins[at + 1] - words.origins[at]);
    // These may be the format's own, between two strings.
    if (part.find_first_of("\"'`<>") != std::string_view::npos) continue;
    if (!parts.empty() && parts.back().end() == part.begin()) {
      parts.back() = {parts.back().begin(), part.end()};
    } else {
      parts.push_back(part);
    }
  }
  return parts;
}

}  // namespace

void Redactor::add(std::string_view value) {
  const std::vector<std::string_view> lines = lines_of(value);
  if (lines.size() > 1) {
    for (const std::string_view line : lines) add(line);
  }
  const std::string words(trim(Words(value).text));
  const bool is_number = std::ranges::all_of(words, [](char c) { return c == ' ' || is_digit(c); });
  if (trim(value).size() < shortest_value ||
      words.size() < (is_number ? shortest_number : seed_size))
    return;
  const auto [kept, is_new] = values_.insert(words);
  for (std::size_t at = 0; is_new && at + seed_size <= words.size(); ++at) {
    index_.emplace(std::string_view(*kept).substr(at, seed_size), Place{&*kept, at});
    slots_.set(slot_of(&(*kept)[at]));
  }
}

std::string Redactor::redact(std::string_view text) const {
  if (values_.empty()) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    result += redact_line(line);
    text.remove_prefix(line.size());
  }
  return result;
}

std::string Redactor::redact_line(std::string_view line) const {
  const Words words(line);
  const std::string_view text = words.text;
  std::vector<bool> is_hidden;
  for (std::size_t at = 1; at + seed_size <= text.size(); ++at) {
    if (!slots_[slot_of(&text[at])]) continue;
    const auto [first, last] = index_.equal_range(text.substr(at, seed_size));
    for (auto entry = first; entry != last && text[at] != ' '; ++entry) {
      const auto [value, offset] = entry->second;
      // Such a match has been followed from further left.
      const std::size_t step = text[at - 1] == ' ' ? 2 : 1;
      if (std::min(offset, at) >= step &&
          text.substr(at - step, step) == value->substr(offset - step, step))
        continue;
      const std::string_view rest = std::string_view(*value).substr(offset);
      std::size_t size = std::ranges::mismatch(rest, text.substr(at)).in1 - rest.begin();
      if (rest[size - 1] == ' ') --size;
      if (!gives_away({at, at + size, offset == 0, size == rest.size()}, words, line)) continue;
      is_hidden.resize(text.size());
      std::fill_n(is_hidden.begin() + static_cast<std::ptrdiff_t>(at), size, true);
    }
  }
  return blot_out(line, hidden_parts(line, words, is_hidden));
}

std::string blot_out(std::string_view text, std::span<const std::string_view> parts) {
  std::string result;
  for (const std::string_view part : parts) {
    result.append(text.begin(), part.begin()).append("***");
    text = {part.end(), text.end()};
  }
  return result.append(text);
}

}  // namespace tracevet::util
