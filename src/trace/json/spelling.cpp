#include "trace/json/spelling.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/format.h>

#include "trace/json/syntax.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "util/utf8.hpp"

namespace tracevet::trace {
namespace {

constexpr std::size_t unicode_escape_size = 6;

std::optional<std::uint64_t> parse_hex(std::string_view digits) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
  return error == std::errc() && stop == digits.end() ? std::optional(value) : std::nullopt;
}

std::optional<char32_t> unicode_escape(std::string_view text) {
  if (text.size() < unicode_escape_size || !text.starts_with("\\u")) return std::nullopt;
  const auto unit = parse_hex(text.substr(2, 4));
  return unit ? std::optional(static_cast<char32_t>(*unit)) : std::nullopt;
}

}  // namespace

Escape read_escape(std::string_view text) {
  constexpr std::string_view simple = "\"\\/bfnrt";
  if (text.size() >= 2 && simple.find(text[1]) != std::string_view::npos) return {.size = 2};
  const auto unit = unicode_escape(text);
  if (!unit) return {};
  const bool is_high = util::is_high_surrogate(*unit);
  if (is_high &&
      util::is_low_surrogate(unicode_escape(text.substr(unicode_escape_size)).value_or(0))) {
    return {.size = 2 * unicode_escape_size};
  }
  return {.size = unicode_escape_size,
          .is_lone_surrogate = is_high || util::is_low_surrogate(*unit)};
}

bool has_only_valid_escapes(std::string_view content) {
  for (std::size_t at = content.find('\\'); at != std::string_view::npos;) {
    const std::size_t size = read_escape(content.substr(at)).size;
    if (size == 0) return false;
    at = content.find('\\', at + size);
  }
  return true;
}

bool is_raw_frame_path(std::string_view content) {
  static const util::Regex path(R"(^[\w.:-]+(\\[\w.-]+)+\.py\(\d+\)[^\\]*$)");
  return content.find('\\') != std::string_view::npos &&
         content.find("\\u") == std::string_view::npos && path.is_found_in(content);
}

std::string escape_control(unsigned char byte) {
  switch (byte) {
    case '\n': return "\\n";
    case '\r': return "\\r";
    case '\t': return "\\t";
    default: return fmt::format("\\u{:04x}", byte);
  }
}

Respelling respell(std::string_view token) {
  const std::string word = util::lower_case(token);
  if (is_literal(word)) return {Defect::python_literal, word};
  if (token == "None") return {Defect::python_literal, "null"};

  const std::string_view sign = word.starts_with('-') ? "-" : "";
  const std::string_view rest =
      std::string_view(word).substr(word.starts_with('+') ? 1 : sign.size());
  if (rest == "inf" || rest == "infinity" || rest == "nan" || rest.starts_with("nan(")) {
    return {Defect::non_finite_number, ""};
  }
  if (const auto value = rest.starts_with("0x") ? parse_hex(rest.substr(2)) : std::nullopt) {
    return {Defect::hex_number, fmt::format("{}{}", sign, *value)};
  }
  std::string pointed(token);
  std::ranges::replace(pointed, ',', '.');
  if (number_form(pointed) != NumberForm::invalid) return {Defect::decimal_comma, pointed};

  const bool is_numeric = !rest.empty() && (is_digit(rest.front()) || rest.front() == '.');
  return {is_numeric ? Defect::malformed_number : Defect::bare_text, ""};
}

}  // namespace tracevet::trace
