#include "config/table.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include <toml++/toml.h>

#include "util/file.hpp"
#include "util/secrets.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::config {
namespace {

struct Document {
  std::string file_name;
  std::string text;
  toml::table root;

  [[noreturn]] void fail(toml::source_position where, std::string_view problem) const {
    const auto lines = util::lines_of(text);
    const bool exists = where.line >= 1 && where.line <= lines.size();
    std::string line(exists ? lines[where.line - 1] : "");
    std::ranges::replace(line, '\t', ' ');
    throw util::Error("{}:{}:{}: {}\n  {}\n  {:>{}}", util::printable(file_name), where.line,
                      where.column, util::printable(problem), util::printable(line), '^',
                      where.column);
  }
};

/// Where the value starts, unless it is a list that has this item.
toml::source_position start_of(const toml::node& value, std::size_t item) {
  const toml::array* list = value.as_array();
  return (list != nullptr && item < list->size() ? (*list)[item] : value).source().begin;
}

/// Any table may set variables for some process, and any message may quote it.
void note_variables(const toml::table& table) {
  for (const auto& [key, value] : table) {
    // A job's secrets are such whatever their names look like.
    if (const toml::array* names = value.as_array(); names != nullptr && key == "secrets") {
      for (const toml::node& name : *names) {
        if (const char* text = std::getenv(name.value_or(""))) util::note_variable("SECRET", text);
      }
    }
    const toml::table* inner = value.as_table();
    if (inner == nullptr) continue;
    note_variables(*inner);
    if (key != "environment" && !key.str().ends_with("variables")) continue;
    for (const auto& [name, text] : *inner)
      util::note_variable(name.str(), text.value_or(std::string_view()));
  }
}

}  // namespace

struct Table::Node {
  std::shared_ptr<const Document> document;
  const toml::table* table;
};

Table Table::parse(std::string text, std::string file_name) {
  const auto document = std::make_shared<Document>();
  document->file_name = std::move(file_name);
  document->text = std::move(text);
  util::note_secrets_in(document->text);
  try {
    document->root = toml::parse(document->text);
  } catch (const toml::parse_error& error) {
    document->fail(error.source().begin, error.description());
  }
  note_variables(document->root);
  return Table(std::make_shared<Node>(Node{document, &document->root}));
}

Table Table::load(const std::filesystem::path& path) {
  return parse(util::read_text(path), path.native());
}

bool Table::has(std::string_view key) const { return node_ && node_->table->contains(key); }

std::vector<std::string> Table::keys() const {
  std::vector<std::string> result;
  if (!node_) return result;
  for (const auto& entry : *node_->table) result.emplace_back(entry.first.str());
  return result;
}

std::vector<std::string> Table::keys_as_written() const {
  std::vector<std::string> result = keys();
  std::ranges::stable_sort(result, std::less(), [&](const std::string& key) {
    return node_->table->find(key)->first.source().begin;
  });
  return result;
}

Table::Type Table::type_of(std::string_view key) const {
  if (!has(key)) return Type::absent;
  const toml::node& value = *node_->table->get(key);
  if (value.is_boolean()) return Type::boolean;
  if (value.is_integer()) return Type::integer;
  if (value.is_string()) return Type::string;
  if (value.is_array()) return Type::list;
  return value.is_table() ? Type::table : Type::other;
}

std::size_t Table::line_of(std::string_view key, std::size_t item) const {
  return has(key) ? start_of(*node_->table->get(key), item).line : 0;
}

template <typename Value>
std::optional<Value> Table::scalar(std::string_view key, std::string_view type) const {
  if (!has(key)) return std::nullopt;
  auto value = node_->table->get(key)->value_exact<Value>();
  if (!value) fail(key, fmt::format("'{}' must be {}", key, type));
  return value;
}

std::optional<std::string> Table::string(std::string_view key) const {
  return scalar<std::string>(key, "a string");
}

std::optional<std::int64_t> Table::integer(std::string_view key) const {
  return scalar<std::int64_t>(key, "an integer");
}

std::optional<bool> Table::boolean(std::string_view key) const {
  return scalar<bool>(key, "true or false");
}

std::vector<std::string> Table::strings(std::string_view key) const {
  std::vector<std::string> result;
  if (!has(key)) return result;
  const std::string problem = fmt::format("'{}' must be a list of strings", key);
  const toml::array* array = node_->table->get(key)->as_array();
  if (array == nullptr) fail(key, problem);
  for (const toml::node& item : *array) {
    if (!item.is_string()) node_->document->fail(item.source().begin, problem);
    result.push_back(item.as_string()->get());
  }
  return result;
}

std::vector<std::string> Table::texts(std::string_view key) const {
  std::vector<std::string> result;
  if (!has(key)) return result;
  const auto add = [&](const toml::node& item) {
    if (const auto text = item.value_exact<std::string>()) {
      result.push_back(*text);
    } else if (const auto number = item.value_exact<std::int64_t>()) {
      result.push_back(std::to_string(*number));
    } else if (const auto date = item.value_exact<toml::date>()) {
      result.push_back(fmt::format("{:04}-{:02}-{:02}", date->year, date->month, date->day));
    } else {
      node_->document->fail(item.source().begin,
                            fmt::format("put this value of '{}' in quotes", key));
    }
  };
  const toml::node& value = *node_->table->get(key);
  if (value.is_array()) {
    for (const toml::node& item : *value.as_array()) add(item);
  } else {
    add(value);
  }
  return result;
}

Table Table::table(std::string_view key) const {
  if (!has(key)) return {};
  const toml::table* child = node_->table->get(key)->as_table();
  if (child == nullptr) fail(key, fmt::format("'{}' must be a table", key));
  return Table(std::make_shared<Node>(Node{node_->document, child}));
}

std::vector<Table> Table::tables(std::string_view key) const {
  std::vector<Table> result;
  if (!has(key)) return result;
  const std::string problem = fmt::format("'{0}' must be a list of tables, as in [[{0}]]", key);
  const toml::array* array = node_->table->get(key)->as_array();
  if (array == nullptr) fail(key, problem);
  for (const toml::node& item : *array) {
    if (!item.is_table()) node_->document->fail(item.source().begin, problem);
    result.push_back(Table(std::make_shared<Node>(Node{node_->document, item.as_table()})));
  }
  return result;
}

std::string Table::to_toml() const {
  std::ostringstream text;
  if (node_) text << *node_->table << '\n';
  return text.str();
}

void Table::allow_only(std::span<const std::string_view> allowed) const {
  if (!node_) return;
  for (const auto& entry : *node_->table) {
    const toml::key& key = entry.first;
    if (std::ranges::find(allowed, key.str()) == allowed.end()) {
      node_->document->fail(key.source().begin, util::unknown_name("key", key.str(), allowed));
    }
  }
}

void Table::fail(std::string_view key, std::string_view problem) const {
  if (!node_) throw util::Error("{}", problem);
  const toml::node* place = has(key) ? node_->table->get(key) : node_->table;
  node_->document->fail(place->source().begin, problem);
}

void Table::fail(std::string_view key, std::size_t item, std::string_view problem) const {
  if (!has(key)) fail(key, problem);
  node_->document->fail(start_of(*node_->table->get(key), item), problem);
}

void Table::fail_at_key(std::string_view key, std::string_view problem) const {
  node_->document->fail(node_->table->find(key)->first.source().begin, problem);
}

}  // namespace tracevet::config
