#pragma once

#include <string>
#include <string_view>

namespace tracevet::report {

/// Any bytes as one line of text in HTML or XML, between tags or in an attribute's double quotes.
/// What is beyond `limit` bytes is cut.
std::string markup_text(std::string_view text, std::size_t limit = 2000);

/// The same for several lines, which stay lines.
std::string markup_lines(std::string_view text);

/// Any bytes as one span of code in Markdown, where no link, mention or tag is recognised.
std::string markdown_code(std::string_view text, std::size_t limit = 2000);
/// The same for a cell of a table.
std::string markdown_cell(std::string_view text, std::size_t limit = 300);
/// Lines that are already printable, as a fenced block.
std::string markdown_block(std::string_view lines);

/// GitHub Actions obeys a line of a log that starts with "::" or holds "##[". This disarms both.
std::string without_commands(std::string_view lines);

}  // namespace tracevet::report
