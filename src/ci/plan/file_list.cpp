#include "ci/plan/file_list.hpp"

#include <algorithm>
#include <charconv>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

/// Git puts a name that has unusual bytes in double quotes, with C's escapes.
std::string unquote(std::string_view line) {
  if (line.size() < 2 || !line.starts_with('"') || !line.ends_with('"')) return std::string(line);
  constexpr std::string_view letters = "abtnvfr";  // For the bytes from 7 on.
  constexpr std::size_t octal_digits = 3;
  line = line.substr(1, line.size() - 2);
  std::string name;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '\\' || at + 1 == line.size()) {
      name += line[at];
      continue;
    }
    const std::string_view escape = line.substr(++at, octal_digits);
    unsigned char byte = escape.front();
    if (const std::size_t letter = letters.find(escape.front()); letter != std::string::npos) {
      byte = static_cast<unsigned char>('\a' + letter);
    } else if (const auto [end, error] = std::from_chars(escape.begin(), escape.end(), byte, 8);
               error == std::errc()) {
      at += end - escape.begin() - 1;
    }
    name += static_cast<char>(byte);
  }
  return name;
}

}  // namespace

std::vector<std::string> split_at_nul(std::string_view text) {
  std::vector<std::string> names;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find('\0'), text.size());
    if (size > 0) names.emplace_back(text.substr(0, size));
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return names;
}

std::vector<std::string> read_file_list(const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::size_t longest_shown = 100;
  std::string text = util::read_file(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw util::Error("{} is UTF-16; save the list as UTF-8", util::quote(path));
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());

  std::vector<std::string> names;
  if (text.find('\0') != std::string::npos) {
    names = split_at_nul(text);
  } else {
    for (const std::string_view line : util::lines_of(text)) {
      if (!line.empty()) names.push_back(unquote(line));
    }
  }
  for (std::string& name : names) {
    if (name.starts_with("./")) name.erase(0, 2);
    // It would match no pattern, and so quietly select nothing.
    if (name.starts_with('/') || name.starts_with("../")) {
      throw util::Error("--changed lists {}; give paths from the top of the repository, one a line",
                        util::quote(util::shorten(name, longest_shown)));
    }
  }
  return names;
}

}  // namespace tracevet::ci
