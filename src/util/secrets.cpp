#include "util/secrets.hpp"

#include <array>
#include <filesystem>
#include <mutex>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include "util/redactor.hpp"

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

/// A switch, a count, or where a secret is kept.
bool is_ordinary_value(std::string_view value) {
  static const RE2 plain("(?i)true|false|yes|no|on|off|none|null|(en|dis)abled|default|[0-9]{1,5}");
  std::error_code unknown;
  return RE2::FullMatch(value, plain) ||
         (value.starts_with('/') && std::filesystem::exists(value, unknown));
}

/// Each has two groups: a name, which may be empty, and the secret. No secret takes in a quote, a
/// tag or half of an escape, whichever format the text is in; Markdown's escapes are part of it.
const std::array<RE2, 4>& patterns() {
  static const std::string quote = R"((?:\\*["']|&#?\w+;))";
  static const std::string value = R"(([[:alnum:]](?:[^\s"'`\\<>&,;|)}\]]|\\+[_*~$])*))";
  static const std::array<RE2, 4> all{
      RE2(R"(()://((?:[^\s"'<>\\/?#]|\\+[_*~$&[])+)@)", RE2::Latin1),
      RE2(fmt::format(R"(([A-Z][A-Z0-9_]*)(?:={0}?|{0}? ?[:=] ?b?{0}){1})", quote, value),
          RE2::Latin1),
      RE2(R"((?:[?&]|&amp;|--)([A-Za-z][\w-]*)=)" + value, RE2::Latin1),
      RE2(R"((?i)(authorization):\s(?:basic|bearer|token)\s)" + value, RE2::Latin1)};
  return all;
}

/// The parts of the text that their surroundings show to be secrets, in order.
std::vector<std::string_view> find_secrets(std::string_view text, const RE2& pattern) {
  std::vector<std::string_view> found;
  std::array<re2::StringPiece, 3> groups;
  for (std::size_t at = 0;
       pattern.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), 3);) {
    const std::string_view name(groups[1].data(), groups[1].size());
    const std::string_view value(groups[2].data(), groups[2].size());
    const bool is_secret =
        name.empty() ? value != "git" : is_secret_name(name) && !is_ordinary_value(value);
    if (is_secret) found.push_back(value);
    // An ordinary value may hold a further assignment.
    at = value.data() - text.data() + (is_secret ? value.size() : 0);
  }
  return found;
}

class Secrets {
 public:
  Secrets() {
    for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
        note(text.substr(0, equals), text.substr(equals + 1));
    }
  }

  void note(std::string_view name, std::string_view value) {
    const std::scoped_lock lock(mutex_);
    if (is_secret_name(name) && !is_ordinary_value(value)) known_.add(value);
    for (const RE2& pattern : patterns()) {
      for (const std::string_view secret : find_secrets(value, pattern)) {
        if (&pattern == patterns().data()) {
          note_credentials(secret);
        } else {
          known_.add(secret);
        }
      }
    }
  }

  std::string mask(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    std::string masked = known_.redact(text);
    for (const RE2& pattern : patterns()) masked = blot_out(masked, find_secrets(masked, pattern));
    return masked;
  }

 private:
  /// USER:PASSWORD. A token may stand for the user, but a person's name is in many a path.
  void note_credentials(std::string_view both) {
    constexpr std::size_t shortest_token = 16;
    const std::string_view user = both.substr(0, both.find(':'));
    if (user.size() >= shortest_token) known_.add(user);
    if (user != both) known_.add(both.substr(user.size() + 1));
  }

  std::mutex mutex_;
  Redactor known_;
};

Secrets& secrets() {
  static Secrets all;
  return all;
}

}  // namespace

void note_variable(std::string_view name, std::string_view value) { secrets().note(name, value); }

void note_secrets_in(std::string_view text) { secrets().note("", text); }

std::string mask_secrets(std::string_view text) { return secrets().mask(text); }

}  // namespace tracevet::util
