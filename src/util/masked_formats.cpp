#include "util/masked_formats.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "util/assignments.hpp"
#include "util/closing_quote.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace tracevet::util {
namespace {

/// Passes each match of the pattern through `inside`, and the text around them through `outside`.
std::string rewrite(std::string_view text, const RE2& pattern, const auto& inside,
                    const auto& outside) {
  std::string result;
  for (re2::StringPiece match; pattern.Match(text, 0, text.size(), RE2::UNANCHORED, &match, 1);) {
    const std::size_t start = match.data() - text.data();
    result += outside(text.substr(0, start));
    result += inside(text.substr(start, match.size()));
    text.remove_prefix(start + match.size());
  }
  return result.append(outside(text));
}

std::string_view unchanged(std::string_view text) { return text; }

/// `parent` is the key of the object or list that holds the field.
std::string mask_field(std::string_view parent, std::string_view key, const std::string& value) {
  static const RE2 enumeration("status|severity|outcome|rule|code|kind|class|aspect|route|fault");
  static const RE2 identifier("backend|scenario|file");
  static const RE2 words("[a-z-]*");
  static const RE2 plain_name(R"([\w.-]*)");
  const bool is_identifier = RE2::FullMatch(key, identifier) ||
                             (key == "name" && (parent == "backends" || parent == "steps"));
  std::error_code unknown;
  if (parent != "args" && ((is_identifier && RE2::FullMatch(value, plain_name)) ||
                           (RE2::FullMatch(key, enumeration) && RE2::FullMatch(value, words))))
    return value;
  if (key == "expect" || key == "expectation" || key == "spec") return mask_known_secrets(value);
  const std::string masked = is_secret_field(key, value) ? "***" : mask_secrets(value);
  const bool is_path = key == "path" || key == "folder";
  return masked != value && is_path && std::filesystem::exists(value, unknown) ? value : masked;
}

std::string decode(std::string_view literal) {
  if (literal.find('\\') == std::string_view::npos)
    return std::string(literal.substr(1, literal.size() - 2));
  return nlohmann::json::parse(literal).get<std::string>();
}

std::string encode(const std::string& text) {
  // As in all of tracevet's JSON: only ASCII, and nothing that a CI system would obey.
  return replace_all(
      nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace), "##",
      "#\\u0023");
}

/// Each is a string in JSON. There is no `key` if the literal is one itself.
std::string mask_literal(std::string_view parent, std::string_view key, std::string_view literal) {
  static const RE2 own_key("[a-z_-]*");
  const std::string text = decode(literal);
  if (key.empty() && parent != R"("args")" && RE2::FullMatch(text, own_key))
    return std::string(literal);
  const std::string masked =
      key.empty() ? mask_secrets(text) : mask_field(decode(parent), decode(key), text);
  return masked == text ? std::string(literal) : encode(masked);
}

std::string mask_escaped(std::string_view escaped) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> entities{
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}};
  std::string text(escaped);
  for (const auto& [character, entity] : entities | std::views::reverse)
    text = replace_all(text, entity, character);
  std::string masked = mask_secrets(text);
  if (masked == text) return std::string(escaped);
  for (const auto& [character, entity] : entities) masked = replace_all(masked, character, entity);
  return masked;
}

std::string mask_attribute(std::string_view attribute) {
  static const RE2 structural(
      R"((class|classname|type|id|for|role|content|style|encoding|http-equiv)=.*|)"
      R"(href="#.*|.*="[\d. -]*")",
      RE2::Latin1);
  if (RE2::FullMatch(attribute, structural)) return std::string(attribute);
  const std::size_t start = attribute.find('"') + 1;
  return std::string(attribute.substr(0, start)) +
         mask_escaped(attribute.substr(start, attribute.size() - start - 1)) + '"';
}

/// Every `<`, `>` and `"` of the data has been escaped. Scripts and styles are tracevet's own.
std::string mask_markup(std::string_view text) {
  static const RE2 tag("(?s)<script>.*?</script>|<style>.*?</style>|<[^>]*>", RE2::Latin1);
  static const RE2 attribute(R"([\w-]+="[^"]*")", RE2::Latin1);
  const auto mask_tag = [](std::string_view each) {
    if (each.starts_with("<script>") || each.starts_with("<style>")) return std::string(each);
    return rewrite(each, attribute, mask_attribute, unchanged);
  };
  return rewrite(text, tag, mask_tag, mask_escaped);
}

/// `::LEVEL NAME=VALUE,NAME=VALUE::MESSAGE`, where no value has a bare comma or colon.
std::string mask_annotations(std::string_view text) {
  static const RE2 head(R"((?m)^::\w+ [^:\n]*::)", RE2::Latin1);
  static const RE2 syntax(R"(^::\w+ \w+=|,line=\d+|,\w+=|::)", RE2::Latin1);
  static const RE2 line_end("%0A");
  return rewrite(
      text, head, [](auto each) { return rewrite(each, syntax, unchanged, mask_secrets); },
      [](auto message) { return rewrite(message, line_end, unchanged, mask_secrets); });
}

}  // namespace

std::string mask_json(std::string_view json) {
  // The latest key at each depth. A list's items go by the list's key.
  std::vector<std::string_view> keys{R"("")", R"("")"};
  // A listing of events has the same few strings over and over, and each is slow to search.
  std::map<std::array<std::string_view, 3>, std::string> masks;
  std::string result;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char next = json[at];
    if (next == '[' || next == '{') keys.push_back(keys.back());
    if ((next == ']' || next == '}') && keys.size() > 2) keys.pop_back();
    if (next != '"') {
      result += next;
      continue;
    }
    const std::size_t start = at;
    at = closing_quote(json, at);
    const std::string_view literal = json.substr(start, at + 1 - start);
    const bool is_key = at + 1 < json.size() && json[at + 1] == ':';
    if (is_key) keys.back() = literal;
    const std::string_view parent = keys[keys.size() - 2];
    const std::string_view key = is_key ? "" : keys.back();
    const auto [mask, is_new] = masks.try_emplace({literal, key, parent});
    if (is_new) mask->second = mask_literal(parent, key, literal);
    result += mask->second;
  }
  return result;
}

std::string mask_report(std::string_view format, std::string_view text) {
  static const RE2 markdown_tag("</?(details|summary)>");
  if (format == "json") return mask_json(text);
  if (format == "junit" || format == "html") return mask_markup(text);
  if (format == "github") return mask_annotations(text);
  if (format == "markdown") return rewrite(text, markdown_tag, unchanged, mask_secrets);
  return mask_secrets(text);
}

}  // namespace tracevet::util
