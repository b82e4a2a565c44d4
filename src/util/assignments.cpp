#include "util/assignments.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>

#include <re2/re2.h>

#include "util/text.hpp"

namespace tracevet::util {
namespace {

/// HF_TOKEN and AWS_ACCESS_KEY_ID are. TOKEN_FILE, MAX_TOKENS and KEYBOARD are not.
bool is_secret_name(std::string_view name) {
  static const RE2 secret(
      "(?i)(token|secrets?|passw(or)?d|passphrase|credentials?|(api|access|private|secret)key|"
      "authorization|cookie|signature|webhook|connection_?string)|"
      "(^|[_-])(pass|pwd|pw|key|auth|pat|jwt|dsn|sas|sig|creds|bearer)($|[_-])");
  static const RE2 ordinary(
      "(?i)^pwd$|tokeniz|(max|min|num|total).*tokens|^git_config_key|(public|cache|sort)_key|"
      "[_-](file|path|dir|home|sock|name|user|username|type|helper|count|length|size|timeout|"
      "prefix|mode|method|format|version|provider|region|ttl)$");
  return RE2::PartialMatch(name, secret) && !RE2::PartialMatch(name, ordinary);
}

/// One that means a secret even in prose or in source code.
bool is_telling_name(std::string_view name) {
  static const RE2 telling(
      "(?i)(token|secret|passw(or)?d|passphrase|authorization|"
      "(api|access|private|secret)[_-]?key)$");
  static const RE2 of_a_model("(?i)(^|_)([be]os|pad|unk|sep|cls|mask|next)_token$");
  return RE2::PartialMatch(name, telling) && !RE2::PartialMatch(name, of_a_model);
}

bool is_upper_case(std::string_view name) {
  return std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

/// A switch, a count, or where a secret is kept.
bool is_ordinary_value(std::string_view value) {
  static const RE2 plain(
      "(?i)|true|false|yes|no|on|off|none|null|(en|dis)abled|default|read|write|[0-9]{1,5}");
  std::error_code unknown;
  return RE2::FullMatch(value, plain) ||
         (value.starts_with('/') && std::filesystem::exists(value, unknown));
}

struct Assignment {
  std::string_view name;
  std::string_view sign;  ///< With the spaces around it.
  std::string_view value;
  bool is_flag = false;
  bool is_in_query = false;
  bool is_quoted = false;
  bool has_scheme = false;  ///< As in `Bearer VALUE`.
};

/// Takes from the start of `text` what the pattern's one group matches there, if anything.
std::string_view take(std::string_view& text, const RE2& pattern) {
  std::array<re2::StringPiece, 2> groups;
  if (!pattern.Match(text, 0, text.size(), RE2::ANCHOR_START, groups.data(), 2))
    return text.substr(0, 0);
  text.remove_prefix(groups[0].size());
  return {groups[1].data(), groups[1].size()};
}

void read_value(std::string_view rest, Assignment& assignment) {
  static const RE2 opening(R"([bfr]?(\\*["']))", RE2::Latin1);
  static const RE2 scheme("(?i)(basic|bearer|token) ", RE2::Latin1);
  // It ends before an escaped line end or quote, and before Markdown's backtick.
  static const RE2 bare(R"(((?:[^\s"'`\\\x1b]|\\[^\snrt"'\\])+))", RE2::Latin1);
  const std::string_view quote = take(rest, opening);
  if (lower_case(assignment.name).ends_with("authorization"))
    assignment.has_scheme = !take(rest, scheme).empty();
  assignment.is_quoted = !quote.empty();
  for (std::size_t at = 0; assignment.is_quoted && at < rest.size() && rest[at] != '\n'; ++at) {
    if (rest.substr(at).starts_with(quote)) {
      assignment.value = rest.substr(0, at);
      return;
    }
    if (rest[at] == '\\') ++at;
  }
  std::string_view value = take(rest, bare);
  if (assignment.is_in_query) value = value.substr(0, value.find('&'));
  assignment.value = value.substr(0, value.find_last_not_of(",;)}]") + 1);
}

/// A line of a traceback or a script says where the secret comes from, not what it is.
bool is_code(const Assignment& it) {
  static const RE2 placeholder(R"(\$\{?[A-Z_]+\}?|\$(\(|\{\{).*|\{[\w.]*\}?)", RE2::Latin1);
  static const RE2 expression(R"([A-Za-z_][A-Za-z_.]*[(\[].*|[=:].*|[(\[<]|str|bytes)",
                              RE2::Latin1);
  static const RE2 attribute(R"([A-Za-z_]+(\.[A-Za-z_]+)+)");
  if (RE2::FullMatch(it.value, placeholder)) return true;
  if (it.is_quoted || it.is_in_query) return false;
  if (it.sign == "=" && (it.is_flag || is_upper_case(it.name))) return it.value.starts_with('=');
  return RE2::FullMatch(it.value, expression) || RE2::FullMatch(it.value, attribute) ||
         lower_case(it.value) == lower_case(it.name);
}

bool is_secret(const Assignment& it) {
  if (!is_secret_name(it.name) || is_ordinary_value(it.value) || is_code(it)) return false;
  const bool is_variable = is_upper_case(it.name);
  if (it.sign == "=" && (is_variable || it.is_flag || it.is_in_query)) return true;
  const bool has_sign = it.sign.find_first_of(":=") != std::string_view::npos;
  if (!has_sign && !it.is_flag) return false;
  // "PASS: test_add" is a test's result.
  const bool is_compound = it.name.find('_') != std::string_view::npos;
  if (is_variable && (it.is_quoted || is_compound)) return true;
  if (!is_telling_name(it.name)) return false;
  if (is_variable || it.is_quoted || it.has_scheme || it.sign == "=") return true;

  // What is left may be prose or code: "--token is needed", "bad token: comma", "token = first".
  static const RE2 word("[A-Za-z_]{1,15}[.:]?");
  static const RE2 never_prose("(?i)passw|key");
  if (!RE2::FullMatch(it.value, word)) return true;
  if (!has_sign) return it.value.size() > 5;
  return it.sign.starts_with(':') && RE2::PartialMatch(it.name, never_prose);
}

}  // namespace

bool is_secret_variable(std::string_view name, std::string_view value) {
  return is_secret_name(name) && !is_ordinary_value(value);
}

bool is_secret_field(std::string_view name, std::string_view value) {
  return (is_upper_case(name) || is_telling_name(name)) && is_secret_variable(name, value);
}

std::vector<std::string_view> find_assigned_secrets(std::string_view text) {
  // The stems rule out most text cheaply. A flag's value may be the next item of a list.
  static const RE2 start(
      R"(([\w-]*(?i:token|secret|pass|pw|cred|key|auth|cookie|sig|webhook|connection|pat|jwt|dsn|)"
      R"(sas|bearer)[\w-]*)(?:\\*["']\]?)?([ \t]*[:=][ \t]*|,? ))",
      RE2::Latin1);
  std::vector<std::string_view> found;
  std::array<re2::StringPiece, 3> groups;
  for (std::size_t at = 0; start.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), 3);) {
    const std::string_view name(groups[1].data(), groups[1].size());
    const std::string_view before = text.substr(0, name.data() - text.data());
    at = before.size() + groups[0].size();
    Assignment assignment{
        .name = name.substr(name.find_first_not_of('-')),
        .sign = {groups[2].data(), groups[2].size()},
        .is_flag = name.starts_with("--"),
        .is_in_query = before.ends_with('?') || before.ends_with('&') || before.ends_with("&amp;")};
    read_value(text.substr(at), assignment);
    const bool is_next_flag = assignment.is_flag && assignment.value.starts_with("--");
    const bool is_empty = assignment.sign == "= ";
    if (is_next_flag || is_empty || !is_secret(assignment)) continue;
    found.push_back(assignment.value);
    at = assignment.value.data() - text.data() + assignment.value.size();
  }
  return found;
}

}  // namespace tracevet::util
