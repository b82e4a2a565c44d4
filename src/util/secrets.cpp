#include "util/secrets.hpp"

#include <mutex>
#include <vector>

#include <re2/re2.h>
#include <unistd.h>

#include "util/assignments.hpp"
#include "util/redactor.hpp"

namespace tracevet::util {
namespace {

/// What stands between "://" and "@".
std::vector<std::string_view> find_credentials(std::string_view text) {
  static const RE2 pattern(R"(://((?:[^\s"'<>\\/?#]|\\+[_*~$&[])+)@)", RE2::Latin1);
  std::vector<std::string_view> found;
  re2::StringPiece rest(text);
  for (re2::StringPiece both; RE2::FindAndConsume(&rest, pattern, &both);) {
    if (both != "git") found.emplace_back(both.data(), both.size());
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
    if (is_secret_variable(name, value)) known_.add(value);
    for (const std::string_view both : find_credentials(value)) note_credentials(both);
    for (const std::string_view secret : find_assigned_secrets(value)) {
      known_.add(secret);
      // The rest may be further settings.
      known_.add(secret.substr(0, secret.find_first_of(",;&|")));
    }
  }

  std::string mask(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    const std::string masked = known_.redact(text);
    return blot_out(masked, find_credentials(masked));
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

std::string mask_known_secrets(std::string_view text) { return secrets().mask(text); }

std::string mask_secrets(std::string_view text) {
  // Names first, since a known secret may be the very word "password".
  return mask_known_secrets(blot_out(text, find_assigned_secrets(text)));
}

}  // namespace tracevet::util
