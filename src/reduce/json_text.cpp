#include "reduce/json_text.hpp"

#include <nlohmann/json.hpp>

#include "util/closing_quote.hpp"
#include "util/text.hpp"

namespace tracevet::reduce {

std::vector<Member> members_of(std::string_view json) {
  std::vector<Member> members;
  std::string key;
  std::size_t start = 1;
  int depth = 0;
  for (std::size_t at = 1; at < json.size(); ++at) {
    const char next = json[at];
    if (next == '"') {
      at = util::closing_quote(json, at);
    } else if (next == '{' || next == '[') {
      ++depth;
    } else if (depth > 0) {
      depth -= next == '}' || next == ']' ? 1 : 0;
    } else if (next == ':' || next == ',' || at + 1 == json.size()) {
      const std::string_view part = util::trim(json.substr(start, at - start));
      start = at + 1;
      if (next == ':') key = text_of_string(part);
      if (next != ':' && !part.empty()) members.push_back({key, std::string(part)});
    }
  }
  return members;
}

std::string object_of(const std::vector<Member>& members) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : members) parts.push_back(json_string(key) + ": " + value);
  return '{' + util::join(parts, ", ") + '}';
}

std::string json_string(std::string_view text) {
  constexpr bool ensure_ascii = true;
  return nlohmann::json(text).dump(-1, ' ', ensure_ascii, nlohmann::json::error_handler_t::replace);
}

std::string text_of_string(std::string_view json) {
  if (json.find('\\') == std::string_view::npos)
    return std::string(json.substr(1, json.size() - 2));
  return nlohmann::json::parse(json).get<std::string>();
}

}  // namespace tracevet::reduce
