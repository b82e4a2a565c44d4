#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tracevet::util {

/// Spells out control characters, direction overrides, bad UTF-8 and the bracket of a CI system's
/// "##[command]", so that the result is one harmless line on any terminal and in any log.
std::string printable(std::string_view text);
/// `printable`, in single quotes: how messages cite a user's words.
std::string quote(std::string_view text);
/// At most `limit` bytes and an ellipsis, cut between characters.
std::string shorten(std::string_view text, std::size_t limit);

/// "12,345"
std::string with_commas(std::uint64_t number);
/// "1 launch", "2,000 launches", "3 copies"
std::string count_of(std::uint64_t count, std::string_view noun);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Without their line ends, LF or CRLF.
std::vector<std::string_view> lines_of(std::string_view text);
/// The items of lists with commas, trimmed, without those that are empty.
std::vector<std::string> split_commas(std::span<const std::string> lists);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(std::span<const std::string> parts, std::string_view separator);
/// "a, b, c and 2 more"
std::string list_some(std::span<const std::string> names, std::size_t most = 3);
/// The items of a text in which each ends in a zero byte, without those that are empty.
std::vector<std::string> split_at_nul(std::string_view text);

/// The whole text as a decimal number, if it is one.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

}  // namespace tracevet::util
