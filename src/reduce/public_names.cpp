#include "reduce/public_names.hpp"

#include <algorithm>
#include <vector>

#include "util/embedded.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tracevet::reduce {
namespace {

config::Table embedded_table(std::string_view name) {
  const std::string path = fmt::format("src/reduce/{}.toml", name);
  const auto file = std::ranges::find(util::embedded_files(), path, &util::EmbeddedFile::path);
  return config::Table::parse(std::string(file->content), path);
}

std::string any_of(const std::vector<std::string>& patterns) {
  return fmt::format("(?:{})", util::join(patterns, ")|(?:"));
}

/// In lower case: "CUDAFunctor_add2" has cuda, functor, add and 2.
std::vector<std::string> words_in(std::string_view name) {
  const auto is = [&](std::size_t at, char first, char last) {
    return at < name.size() && name[at] >= first && name[at] <= last;
  };
  std::vector<std::string> words;
  for (std::size_t start = 0, end = 0; start < name.size(); start = std::max(end, start + 1)) {
    end = start;
    if (is(start, '0', '9')) {
      while (is(end, '0', '9')) ++end;
    } else if (is(start, 'a', 'z') || (is(start, 'A', 'Z') && is(start + 1, 'a', 'z'))) {
      for (++end; is(end, 'a', 'z');) ++end;
    } else {
      while (is(end, 'A', 'Z') && !is(end + 1, 'a', 'z')) ++end;
    }
    if (end > start) words.push_back(util::lower_case(name.substr(start, end - start)));
  }
  return words;
}

}  // namespace

PublicNames::StandIn::StandIn(const config::Table& table)
    : pattern(fmt::format("(?s)^(?:{})$", table.string("pattern").value_or(""))),
      text(table.string("text").value_or("")) {}

PublicNames::Worded::Worded(const config::Table& table)
    : nouns(table.strings("for")), patterns(any_of(table.strings("patterns"))) {}

PublicNames::PublicNames() : PublicNames(embedded_table("public")) {}

PublicNames::PublicNames(const config::Table& table)
    : patterns_(any_of(table.strings("patterns"))) {
  const auto add = [](Texts& texts, const std::vector<std::string>& more) {
    texts.insert(more.begin(), more.end());
  };
  add(texts_, table.strings("texts"));
  add(words_, util::split_words(table.string("words").value_or("")));

  const config::Table operators = embedded_table("operators");
  for (const std::string& space : operators.keys()) {
    for (const std::string& name : util::split_words(operators.string(space).value_or(""))) {
      texts_.insert(fmt::format("{}::{}", space, name));
      add(words_, words_in(name));
      run_together_.insert(util::replace_all(name, "_", ""));
    }
  }

  const config::Table keys = table.table("keys");
  add(setting_, keys.strings("setting"));
  for (const auto& [list, key_class] :
       {std::pair("numbers", KeyClass::numbers), std::pair("texts", KeyClass::texts),
        std::pair("private_values", KeyClass::private_values)}) {
    for (const std::string& key : keys.strings(list)) keys_[key] = key_class;
  }
  for (const auto& [list, field_class] :
       {std::pair("messages", FieldClass::message), std::pair("texts", FieldClass::text),
        std::pair("numbers", FieldClass::number)}) {
    for (const std::string& path : table.table("packets").strings(list))
      fields_[path] = field_class;
  }
  for (const config::Table& each : table.tables("worded")) worded_.emplace_back(each);
  for (const config::Table& each : table.tables("stand_ins")) stand_ins_.emplace_back(each);
}

bool PublicNames::has(std::string_view text, std::string_view noun) const {
  if (texts_.contains(text) || RE2::FullMatch(text, patterns_)) return true;
  static const RE2 backward(R"((?:autograd::engine::evaluate_function: )?([A-Z]\w*)Backward\d)");
  if (std::string forward; noun == "op" && RE2::FullMatch(text, backward, &forward))
    return run_together_.contains(util::lower_case(forward));

  const auto fits = [&](const Worded& worded) {
    return util::any_matches(worded.nouns, noun) && RE2::FullMatch(text, worded.patterns);
  };
  const auto is_public = [&](const std::string& word) {
    constexpr std::size_t most_digits = 4;
    return word.size() == 1 || words_.contains(word) ||
           (word.size() <= most_digits && util::parse_integer(word).has_value());
  };
  return std::ranges::any_of(worded_, fits) && std::ranges::all_of(words_in(text), is_public);
}

KeyClass PublicNames::class_of(std::string_view key) const {
  const auto found = keys_.find(key);
  return found == keys_.end() ? KeyClass::unknown : found->second;
}

FieldClass PublicNames::class_of_field(std::string_view path) const {
  const auto found = fields_.find(path);
  return found == fields_.end() ? FieldClass::unknown : found->second;
}

std::string PublicNames::stand_in(std::string_view text, std::string_view noun,
                                  const std::string& alias) const {
  // A library's kernel may have a user's type among its template arguments.
  const std::string_view head = text.substr(0, text.find('<'));
  if (head.size() > 1 && head != text && has(head, noun)) return fmt::format("{}<{}>", head, alias);
  for (const StandIn& each : stand_ins_) {
    if (std::string result; RE2::Extract(text, each.pattern, each.text, &result))
      return util::replace_all(result, "{}", alias);
  }
  return alias;
}

}  // namespace tracevet::reduce
