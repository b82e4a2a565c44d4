#include "ci/pattern.hpp"

#include <algorithm>
#include <cctype>

#include <re2/re2.h>

#include "util/error.hpp"
#include "util/text.hpp"
#include "util/utf8.hpp"

namespace tracevet::ci {
namespace {

Pairs pairs_of(std::string_view text) {
  Pairs pairs;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const std::size_t hash =
        (static_cast<unsigned char>(text[at - 1]) * 37U) + static_cast<unsigned char>(text[at]);
    pairs.set(hash % pairs.size());
  }
  return pairs;
}

bool is_range(unsigned char first, unsigned char last) {
  const auto both = [&](int (*is_kind)(int)) { return is_kind(first) != 0 && is_kind(last) != 0; };
  return first <= last && (both(isdigit) || both(islower) || both(isupper));
}

/// Turns a pattern into a regular expression over bytes.
class Translator {
 public:
  explicit Translator(std::string_view pattern) : rest_(pattern) {
    while (!rest_.empty()) {
      if (take("**/")) {
        add_wildcard("(?:.*/)?");
      } else if (take("**")) {
        add_wildcard(".*");
      } else if (take("*")) {
        add_wildcard("[^/]*");
      } else if (take("[")) {
        const std::string choice = brackets();
        add_wildcard(choice + repetition());
      } else {
        add_character();
      }
    }
    required |= pairs_of(literal_);
  }

  std::string expression;
  Pairs required;

 private:
  bool take(std::string_view start) {
    const bool found = rest_.starts_with(start);
    if (found) rest_.remove_prefix(start.size());
    return found;
  }

  std::string repetition() {
    if (take("?")) return "?";
    return take("+") ? "+" : "";
  }

  void add_wildcard(const std::string& part) {
    expression += part;
    required |= pairs_of(std::exchange(literal_, {}));
  }

  void add_character() {
    if (rest_.front() == '?' || rest_.front() == '+') {
      throw util::Error(
          "'{0}' applies to the character before it, and there is none; use * for any "
          "text, or \\{0} for the sign itself",
          rest_.front());
    }
    if (take("\\") && rest_.empty()) throw util::Error("a backslash at the end escapes nothing");
    const auto decoded = util::decode_utf8(rest_);
    const std::string character(rest_.substr(0, decoded ? decoded->size : 1));
    rest_.remove_prefix(character.size());
    std::string bytes;
    for (const unsigned char byte : character) bytes += fmt::format("\\x{:02x}", byte);
    if (const std::string repeat = repetition(); !repeat.empty()) {
      add_wildcard(fmt::format("(?:{}){}", bytes, repeat));
    } else {
      expression += bytes;
      literal_ += character;
    }
  }

  std::string brackets() {
    const std::size_t end = rest_.find(']');
    const std::string_view inside = rest_.substr(0, end);
    bool is_valid = end != std::string_view::npos && !inside.empty();
    for (std::size_t at = 0; is_valid && at < inside.size(); ++at) {
      const char first = inside[at];
      if (at + 2 < inside.size() && inside[at + 1] == '-') at += 2;
      is_valid = is_range(first, inside[at]);
    }
    if (!is_valid) {
      throw util::Error(
          "[] takes letters, digits and their ranges, as in [a-z0-9]; write \\[ for "
          "the bracket itself");
    }
    rest_.remove_prefix(end + 1);
    return fmt::format("[{}]", inside);
  }

  std::string_view rest_;
  std::string literal_;  ///< Since the last wildcard.
};

}  // namespace

Name::Name(std::string_view name) : text(name), pairs(pairs_of(name)) {}

Pattern::Pattern(std::string text) : text_(std::move(text)) {
  const std::string_view body = std::string_view(text_).substr(excludes() ? 1 : 0);
  if (body.empty()) throw util::Error("a pattern cannot be empty");
  const Translator translated(body);
  RE2::Options options(RE2::Quiet);
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_dot_nl(true);
  required_ = translated.required;
  expression_ = std::make_shared<const RE2>(translated.expression, options);
  if (!expression_->ok()) throw util::Error("this pattern is too long; shorten it");
}

bool Pattern::matches(const Name& name) const {
  return (name.pairs & required_) == required_ && RE2::FullMatch(name.text, *expression_);
}

const Pattern* admitting(const Filter& filter, const Name& name) {
  const auto last =
      std::ranges::find_if(filter.rbegin(), filter.rend(),
                           [&](const Pattern& pattern) { return pattern.matches(name); });
  return last == filter.rend() || last->excludes() ? nullptr : &*last;
}

}  // namespace tracevet::ci
