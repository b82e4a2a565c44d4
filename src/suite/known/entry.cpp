#include "suite/known/entry.hpp"

#include <algorithm>
#include <chrono>

#include <nlohmann/json.hpp>

#include "util/glob.hpp"
#include "util/regex.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::suite {
namespace {

std::string required(const config::Table& table, std::string_view key) {
  std::string text = table.string(key).value_or("");
  if (util::trim(text).empty()) table.fail(key, fmt::format("a known failure needs a '{}'", key));
  return text;
}

std::string parse_expiry(const config::Table& table) {
  if (!table.has("expires")) return "";
  std::string date = util::join(table.texts("expires"), " ");
  if (!util::Regex(R"(^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$)").is_found_in(date))
    table.fail("expires", "'expires' must be a date, such as 2030-01-31");
  return date;
}

/// TOML takes JSON's strings, given that they are UTF-8 and hold no bare DEL.
std::string toml_string(const std::string& text) {
  const std::string json =
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::string quoted;
  for (const char c : json) quoted += c == '\x7f' ? R"(\u007f)" : std::string(1, c);
  return quoted;
}

std::string toml_strings(std::vector<std::string> texts, std::string_view open,
                         std::string_view separator, std::string_view close) {
  std::ranges::transform(texts, texts.begin(), toml_string);
  return texts.size() == 1 ? texts.front()
                           : fmt::format("{}{}{}", open, util::join(texts, separator), close);
}

}  // namespace

KnownEntry KnownEntry::parse(const config::Table& table) {
  table.allow_only({"test", "when", "action", "code", "failure", "reason", "link", "expires"});
  const std::string action = table.string("action").value_or("fail");
  KnownEntry entry;
  entry.test = required(table, "test");
  entry.action = table.located(
      "action", [&] { return util::parse_enum<Action>(action_names, "action", action); });
  entry.code = table.texts("code");
  entry.failure = table.texts("failure");
  entry.excuse.reason = required(table, "reason");
  entry.excuse.link = table.string("link").value_or("");
  entry.excuse.expires = parse_expiry(table);
  entry.excuse.flaky = entry.action == Action::flaky;
  if (entry.code.empty() && entry.failure.empty() && entry.action != Action::skip) {
    table.fail("code",
               "a known failure needs the 'code' or 'failure' that it excuses; `tracevet known` "
               "writes it");
  }

  const config::Table when = table.table("when");
  for (const std::string& fact : when.keys()) {
    entry.when.push_back({fact, when.texts(fact)});
    when.located(fact, [&] { entry.when.back().validate(); });
  }
  return entry;
}

std::string KnownEntry::to_toml() const {
  std::string text = fmt::format("[[known]]\ntest = {}\n", toml_string(test));
  std::vector<std::string> conditions;
  conditions.reserve(when.size());
  for (const auto& [fact, choices] : when)
    conditions.push_back(fmt::format("{} = {}", fact, toml_strings(choices, "[", ", ", "]")));
  if (!when.empty()) text += fmt::format("when = {{ {} }}\n", util::join(conditions, ", "));
  if (action != Action::fail)
    text += fmt::format("action = \"{}\"\n", action_names.at(static_cast<std::size_t>(action)));
  for (const auto& [key, globs] : {std::pair("code", code), std::pair("failure", failure)}) {
    if (!globs.empty())
      text += fmt::format("{} = {}\n", key, toml_strings(globs, "[\n  ", ",\n  ", ",\n]"));
  }
  text += fmt::format("reason = {}\n", toml_string(excuse.reason));
  if (!excuse.link.empty()) text += fmt::format("link = {}\n", toml_string(excuse.link));
  if (!excuse.expires.empty()) text += fmt::format("expires = {}\n", excuse.expires);
  return text;
}

bool KnownEntry::names_pytest_tests() const {
  return test.find("::") != std::string::npos || test.find(".py") != std::string::npos;
}

bool KnownEntry::has_expired() const {
  return !excuse.expires.empty() && excuse.expires < date_from_today(0);
}

bool KnownEntry::applies_to(const std::string& test_name,
                            const Circumstances& circumstances) const {
  return util::glob_matches(test, test_name) && !has_expired() &&
         std::ranges::all_of(when,
                             [&](const Condition& each) { return each.holds(circumstances); });
}

bool KnownEntry::excuses(const model::Failure& actual) const {
  return util::any_matches(code, actual.id()) || util::any_matches(code, actual.qualified_code()) ||
         util::any_matches(code, actual.rule) || util::any_matches(failure, actual.rule) ||
         util::any_matches(failure, actual.headline());
}

std::string date_from_today(int days) {
  namespace time = std::chrono;
  const time::year_month_day date(time::floor<time::days>(time::system_clock::now()) +
                                  time::days(days));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

}  // namespace tracevet::suite
