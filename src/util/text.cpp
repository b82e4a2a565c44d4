#include "util/text.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "util/utf8.hpp"

namespace tracevet::util {
namespace {

bool steers_terminals(char32_t character) {
  const auto within = [&](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  return character < 0x20 || within(0x7F, 0x9F) || within(0x2028, 0x202E) || within(0x2066, 0x2069);
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && stop == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto character = decode_utf8(text);
    const std::size_t size = character ? character->size : 1;
    const bool opens_command =
        text.front() == '[' && (result.ends_with("##") || result.ends_with("##vso"));
    if (character && !steers_terminals(character->value) && !opens_command) {
      result += text.substr(0, size);
    } else if (character && size > 1) {
      result += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(character->value));
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(size);
  }
  return result;
}

std::string quote(std::string_view text) { return fmt::format("'{}'", printable(text)); }

std::string shorten(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && (text[limit] & 0xC0) == 0x80) --limit;
  return fmt::format("{}…", text.substr(0, limit));
}

std::string with_commas(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  std::string_view ending = count == 1 ? "" : "s";
  if (count != 1 && (noun.ends_with("ch") || noun.ends_with("sh") || noun.ends_with('s'))) {
    ending = "es";
  } else if (count != 1 && (noun.ends_with("py") || noun.ends_with("ry"))) {
    noun.remove_suffix(1);
    ending = "ies";
  }
  return fmt::format("{} {}{}", with_commas(count), noun, ending);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> split_commas(std::span<const std::string> lists) {
  const std::string all = replace_all(join(lists, "\n"), ",", "\n");
  std::vector<std::string> items;
  for (const std::string_view item : lines_of(all)) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto found = text.find(from); found != std::string_view::npos; found = text.find(from)) {
    result.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  return result.append(text);
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string list_some(std::span<const std::string> names, std::size_t most) {
  if (names.size() <= most) return join(names, ", ");
  return fmt::format("{} and {} more", join(names.first(most), ", "),
                     with_commas(names.size() - most));
}

std::vector<std::string> split_at_nul(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start < text.size(); start += items.back().size() + 1)
    items.emplace_back(text.substr(start, text.find('\0', start) - start));
  std::erase(items, "");
  return items;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_number<std::int64_t>(text);
}

std::optional<double> parse_real(std::string_view text) { return parse_number<double>(text); }

}  // namespace tracevet::util
