#include "ci/settings/values.hpp"

#include <algorithm>
#include <cctype>

#include "util/regex.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using Type = config::Table::Type;

constexpr std::string_view opening = "${{";
constexpr std::string_view closing = "}}";
constexpr std::string_view matrix_prefix = "matrix.";
constexpr std::string_view vars_prefix = "vars.";

/// Gives `replace` the inside of each expression, and puts what it returns in that one's place.
template <typename Replace>
std::string replace_expressions(std::string_view text, Replace replace) {
  std::string result;
  for (std::size_t start = 0; (start = text.find(opening)) != std::string_view::npos;) {
    const std::size_t end = text.find(closing, start);
    if (end == std::string_view::npos) throw util::Error("'{}' lacks its '{}'", opening, closing);
    const std::size_t inside = start + opening.size();
    result += text.substr(0, start);
    result += replace(util::trim(text.substr(inside, end - inside)));
    text.remove_prefix(end + closing.size());
  }
  return result += text;
}

void require_printable(std::string_view text, Lines lines) {
  std::string flat(text);
  if (lines == Lines::many) {
    std::ranges::replace(flat, '\n', ' ');
    std::ranges::replace(flat, '\t', ' ');
  }
  if (util::printable(flat) == flat) return;
  throw util::Error("this must be {} with no control characters",
                    lines == Lines::one ? "one line" : "text");
}

void require_literal(std::string_view text) {
  require_printable(text, Lines::one);
  if (text.find(opening) != std::string_view::npos)
    throw util::Error("an expression is not allowed here; write the value itself");
}

}  // namespace

std::string expand(std::string_view text, const model::MatrixRow& row) {
  return replace_expressions(text, [&](std::string_view inside) {
    if (inside.starts_with(vars_prefix) && is_identifier(inside.substr(vars_prefix.size())))
      return fmt::format("{} {} {}", opening, inside, closing);
    if (!inside.starts_with(matrix_prefix)) {
      throw util::Error(
          "the expression {} is not allowed, only matrix.KEY and vars.NAME; name a "
          "secret in 'secrets', and read the event from variables such as $GITHUB_SHA",
          util::quote(inside));
    }
    if (row.empty()) throw util::Error("there is no matrix to take {} from", util::quote(inside));
    return util::find_named(row, &model::MatrixRow::value_type::first, "matrix key",
                            inside.substr(matrix_prefix.size()))
        .second;
  });
}

void require_template(std::string_view text, const model::MatrixRow& row, Lines lines) {
  require_printable(text, lines);
  expand(text, row);
}

std::string read_template(const config::Table& table, std::string_view key,
                          const model::MatrixRow& row, Lines lines) {
  std::string text = table.string(key).value_or("");
  table.located(key, [&] { require_template(text, row, lines); });
  return text;
}

std::string read_line(const config::Table& table, std::string_view key) {
  std::string text = table.string(key).value_or("");
  table.located(key, [&] { require_literal(text); });
  return text;
}

std::vector<std::string> read_list(const config::Table& table, std::string_view key) {
  if (table.type_of(key) == Type::string) return table.texts(key);
  return table.strings(key);
}

std::string read_scalar(const config::Table& table, std::string_view key) {
  const Type type = table.type_of(key);
  if (type == Type::absent) return {};
  if (type == Type::list || type == Type::table)
    table.fail(key, fmt::format("'{}' must be a string or an integer", key));
  return table.texts(key).front();
}

std::optional<std::int64_t> read_count(const config::Table& table, std::string_view key,
                                       std::int64_t most) {
  const auto number = table.integer(key);
  if (number && (*number < 1 || *number > most))
    table.fail(key, fmt::format("'{}' must be from 1 to {}", key, util::with_commas(most)));
  return number;
}

Filter read_filter(const config::Table& table, std::string_view key) {
  Filter filter;
  for (const std::string& text : read_list(table, key)) {
    try {
      require_literal(text);
      filter.emplace_back(text);
    } catch (const util::Error& error) {
      table.fail(key, filter.size(), error.what());
    }
  }
  if (!filter.empty() && std::ranges::all_of(filter, &Pattern::excludes))
    table.fail(key, "exclusions alone match nothing; put \"**\" before them");
  return filter;
}

std::optional<std::string> read_install(const config::Table& table) {
  if (!table.has("install")) return std::nullopt;
  if (table.type_of("install") == Type::boolean && table.boolean("install") == false) return "";
  // A bare name would fetch whatever a stranger has published under it.
  static const util::Regex source(
      R"(^git\+[a-z]+://\S+$|^[^-].*\.(whl|tar\.gz)(#\S+)?$|^\.$|^\.?/)");
  std::string text = table.type_of("install") == Type::string ? read_line(table, "install") : "";
  if (!source.is_found_in(text)) {
    table.fail(
        "install",
        "tracevet is on no registry; give a URL that starts with git+, a wheel's URL or path, "
        "a folder that starts with ./, or false if the runner has it");
  }
  if (text.find('*') != std::string::npos) table.fail("install", "name one file, with no wildcard");
  return text;
}

bool is_same_name(std::string_view a, std::string_view b) {
  return util::lower_case(a) == util::lower_case(b);
}

bool is_identifier(std::string_view text, std::string_view extra) {
  const auto is_allowed = [&](char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
           extra.find(character) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, is_allowed) &&
         (std::isalpha(static_cast<unsigned char>(text.front())) != 0 || text.front() == '_');
}

}  // namespace tracevet::ci
