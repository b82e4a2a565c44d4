#include "integrate/upstream/bash_array.hpp"

#include <utility>

#include <fmt/format.h>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {
namespace {

constexpr std::string_view name_characters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/// Splits what is between an array's parentheses into words, one line at a time.
class ArrayReader {
 public:
  explicit ArrayReader(BashArray& array) : array_(array) {}

  /// Returns whether the array ends on this line.
  bool read(std::string_view text, std::size_t number) {
    array_.lines.push_back({.number = number});
    bool is_closed = false;
    for (rest_ = util::trim(text); !rest_.empty(); rest_ = util::trim(rest_)) {
      if (rest_.starts_with('#')) {
        array_.lines.back().comment = std::exchange(rest_, {});
      } else if (is_closed) {
        break;
      } else if (rest_.starts_with(')')) {
        is_closed = take() == ')';
      } else if (std::string word = take_word(); !word.empty()) {
        array_.lines.back().words.push_back(std::move(word));
      }
    }
    return is_closed;
  }

 private:
  char take() {
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return first;
  }

  std::string take_word() {
    std::string word;
    char quote = 0;
    while (!rest_.empty() && (quote != 0 || rest_.substr(0, 1).find_first_of(" \t)") != 0)) {
      const char next = take();
      if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
        quote = quote == 0 ? next : '\0';
      } else if (next == '\\' && is_escape(quote)) {
        if (!rest_.empty()) word += take();
      } else {
        if (is_expansion(next, quote)) complain("only bash could expand this; write the id out");
        word += next;
      }
    }
    if (quote != 0) complain("a quote is left open");
    return word;
  }

  bool is_escape(char quote) const {
    return quote == 0 || (quote == '"' && rest_.substr(0, 1).find_first_of("$`\"\\") == 0);
  }

  static bool is_expansion(char character, char quote) {
    if (character == '$' || character == '`') return quote != '\'';
    return character == '{' && quote == 0;
  }

  void complain(std::string_view problem) {
    if (array_.problem.empty())
      array_.problem = fmt::format("{}: {}", array_.lines.back().number, problem);
  }

  BashArray& array_;
  std::string_view rest_;
};

/// How many `if` and `case` blocks the line opens, less those that it closes.
int blocks_opened(std::string_view code) {
  static const util::Regex opening(R"(^(if|case)\s)");
  static const util::Regex closing(R"((^|;\s*)(fi|esac)\b)");
  return (opening.is_found_in(code) ? 1 : 0) - (closing.is_found_in(code) ? 1 : 0);
}

}  // namespace

std::vector<BashArray> find_bash_arrays(std::string_view script) {
  static const util::Regex assignment(R"(^([^#=]*\s)?[A-Za-z_]\w*\+?=\(|^(if|\[).*\s\w+\+?=\()");
  static const util::Regex declaration(R"(^((declare|typeset|local|readonly|export|-\w+)\s+)*$)");
  // As in test_a.py::test_b[1, shape=(2, 3)], which assigns nothing.
  static const util::Regex node_id(R"(^(--deselect )?[^\s(]*::)");
  const std::vector<std::string_view> lines = util::lines_of(script);
  std::vector<BashArray> arrays;
  int depth = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view code = util::trim(lines[index]);
    if (code.starts_with('#') || node_id.is_found_in(code)) continue;
    depth += blocks_opened(code);
    if (!assignment.is_found_in(code)) continue;

    const std::size_t equals = code.find("=(");
    const bool appends = code[equals - 1] == '+';
    const std::string_view head = code.substr(0, appends ? equals - 1 : equals);
    const std::size_t start = head.find_last_not_of(name_characters) + 1;
    BashArray array{.name = std::string(head.substr(start)), .appends = appends};
    const std::size_t first = index + 1;
    if (depth > 0 || !declaration.is_found_in(head.substr(0, start)))
      array.problem = fmt::format("{}: it is set under a condition; list it by itself", first);

    ArrayReader reader(array);
    bool is_closed = reader.read(code.substr(equals + 2), first);
    while (!is_closed && ++index < lines.size()) is_closed = reader.read(lines[index], index + 1);
    if (!is_closed) array.problem = fmt::format("{}: its ')' is missing", first);
    arrays.push_back(std::move(array));
  }
  return arrays;
}

}  // namespace tracevet::integrate
