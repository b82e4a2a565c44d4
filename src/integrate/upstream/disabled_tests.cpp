#include "integrate/upstream/disabled_tests.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

using Json = nlohmann::json;

/// The name before the last "::" and the one after it, with no parameters.
std::pair<std::string_view, std::string_view> class_and_method(const Test& test) {
  std::string_view name = test.selector;
  name = name.substr(0, name.find('['));
  const std::size_t last = name.rfind("::");
  if (last == std::string_view::npos) return {"", name};
  const std::string_view classes = name.substr(0, last);
  return {classes.substr(classes.rfind(':') + 1), name.substr(last + 2)};
}

/// What PyTorch appends to a test that it makes for each type, and perhaps each device.
bool is_generated_suffix(std::string_view text) {
  static const util::Regex suffix(
      R"(^(_(cpu|cuda|xpu|mps|hpu|meta))?_(bool|uint8|int(8|16|32|64)|bfloat16|float(16|32|64)|complex(64|128))$)");
  return suffix.is_found_in(text);
}

DisabledTest parse_disabled(const std::string& key, const Json& value) {
  static const util::Regex form(R"(^\S+ +\(\S+\))");
  // An issue's number may come first.
  if (!form.is_found_in(key) || !value.is_array() || value.size() < 2 || value.size() > 3)
    throw util::Error("the entry {} is malformed", util::quote(key));
  const std::string name = key.substr(0, key.find(')'));
  return {.key = key,
          .method = key.substr(0, key.find(' ')),
          .class_prefix = name.substr(name.find_last_of("(.") + 1),
          .link = value.at(value.size() - 2),
          .platforms = value.back()};
}

}  // namespace

bool DisabledTest::holds_on(const std::map<std::string, bool>& known_platforms) const {
  std::vector<std::string> named = platforms;
  std::erase_if(named, [&](const std::string& name) { return !known_platforms.contains(name); });
  return named.empty() ||
         std::ranges::any_of(named, [&](const auto& name) { return known_platforms.at(name); });
}

bool DisabledTest::names_class_of(const Test& test) const {
  return class_and_method(test).first.starts_with(class_prefix);
}

bool DisabledTest::names(const Test& test) const {
  const std::string_view name = class_and_method(test).second;
  return name.starts_with(method) && names_class_of(test) &&
         (name == method || is_generated_suffix(name.substr(method.size())));
}

std::vector<DisabledTest> read_disabled_tests(const std::filesystem::path& file) {
  const Json json = Json::parse(util::read_text(file), nullptr, false);
  std::vector<DisabledTest> entries;
  try {
    if (!json.is_object()) throw util::Error("it is no JSON object");
    for (const auto& entry : json.items())
      entries.push_back(parse_disabled(entry.key(), entry.value()));
  } catch (const std::exception& error) {
    throw util::Error(
        R"-({} is no disabled-tests file: {}; write {{"test_x (__main__.Class)": [URL, [PLATFORMS]]}})-",
        util::quote(file.native()), util::printable(error.what()));
  }
  return entries;
}

}  // namespace tracevet::integrate
