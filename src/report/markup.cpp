#include "report/markup.hpp"

#include <array>
#include <utility>

#include "util/text.hpp"

namespace tracevet::report {
namespace {

/// More backticks than the text has in a row, so that it cannot close them.
std::string fence_for(std::string_view text, std::string fence) {
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fence;
}

}  // namespace

std::string markup_text(std::string_view text, std::size_t limit) {
  // The last two are U+FFFE and U+FFFF, which XML cannot hold in any spelling.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> escapes{
      {{"&", "&amp;"},
       {"<", "&lt;"},
       {">", "&gt;"},
       {"\"", "&quot;"},
       {"\xEF\xBF\xBE", "\\ufffe"},
       {"\xEF\xBF\xBF", "\\uffff"}}};
  std::string result = util::printable(util::shorten(text, limit));
  for (const auto& [special, escape] : escapes) result = util::replace_all(result, special, escape);
  return result;
}

std::string markup_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : util::lines_of(text)) lines.push_back(markup_text(line));
  return without_commands(util::join(lines, "\n"));
}

std::string markdown_code(std::string_view text, std::size_t limit) {
  if (text.empty()) return "";
  const std::string code = util::printable(util::shorten(text, limit));
  const std::string fence = fence_for(code, "`");
  const std::string padding = fence.size() > 1 ? " " : "";
  return fence + padding + code + padding + fence;
}

std::string markdown_cell(std::string_view text, std::size_t limit) {
  return util::replace_all(markdown_code(text, limit), "|", "\\|");
}

std::string markdown_block(std::string_view lines) {
  const std::string fence = fence_for(lines, "```");
  return fence + "text\n" + without_commands(lines) + (lines.ends_with('\n') ? "" : "\n") + fence +
         "\n";
}

std::string without_commands(std::string_view lines) {
  std::string result;
  bool is_at_start = true;
  for (; !lines.empty(); lines.remove_prefix(1)) {
    result += is_at_start && lines.starts_with("::") ? "\\x3a" : lines.substr(0, 1);
    // The runner skips white space first, which may be any that Unicode has.
    const auto byte = static_cast<unsigned char>(lines.front());
    is_at_start = byte == '\n' || (is_at_start && (byte <= ' ' || byte >= 0x80));
  }
  return util::replace_all(result, "##[", "##\\x5b");
}

}  // namespace tracevet::report
