#include "ci/settings/matrix.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "ci/settings/values.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using model::MatrixRow;

void require_key(const config::Table& table, const std::string& key) {
  if (!is_identifier(key, "-"))
    table.fail_at_key(key, "a matrix key is a letter and then letters, digits, - and _");
  const auto is_same = [&](std::string_view other) { return is_same_name(key, other); };
  if (std::ranges::count_if(table.keys(), is_same) > 1)
    table.fail_at_key(key, "another key differs from this only in case; rename one");
  if (is_same("include") || is_same("exclude"))
    table.fail_at_key(key, R"(list the rows instead, as in matrix = [{ a = "1", b = "2" }])");
  if (is_same(shard_key) || util::lower_case(key).starts_with(own_key_prefix))
    table.fail_at_key(key, "tracevet sets this key itself; choose another, or use 'shards'");
}

/// GitHub pastes a value into scripts, where it must stay within whatever quotes are around it.
void require_value(const config::Table& table, const std::string& key, std::size_t item,
                   const std::string& value) {
  if (util::printable(value) != value || value.find_first_of("'\"`$\\") != std::string::npos)
    table.fail(key, item, "a matrix value cannot hold quotes, $, \\ or control characters");
}

std::vector<MatrixRow> multiply(const config::Table& axes) {
  std::vector<MatrixRow> rows(1);
  for (const std::string& key : axes.keys_as_written()) {
    require_key(axes, key);
    const std::vector<std::string> values = axes.texts(key);
    if (values.empty()) axes.fail(key, "a matrix cannot be empty; list a value, or set 'disabled'");
    if (std::cmp_greater(rows.size() * values.size(), most_legs))
      axes.fail(key, fmt::format("GitHub runs at most {} jobs of one matrix; split it", most_legs));
    for (std::size_t item = 0; item < values.size(); ++item) {
      require_value(axes, key, item, values[item]);
      if (std::ranges::count(values, values[item]) > 1)
        axes.fail(key, item, "this value is listed twice; remove one");
    }
    for (const MatrixRow& row : std::exchange(rows, {})) {
      for (const std::string& value : values) rows.emplace_back(row).emplace_back(key, value);
    }
  }
  return rows;
}

std::vector<MatrixRow> list_rows(const config::Table& table) {
  const std::vector<config::Table> listed = table.tables("matrix");
  if (listed.empty())
    table.fail("matrix", "a matrix cannot be empty; list a row, or set 'disabled'");
  const std::vector<std::string> keys = listed.front().keys_as_written();
  const std::vector<std::string_view> allowed(keys.begin(), keys.end());
  std::vector<MatrixRow> rows;
  for (const config::Table& item : listed) {
    item.allow_only(allowed);
    MatrixRow row;
    for (const std::string& key : keys) {
      if (!item.has(key)) item.fail(key, fmt::format("this row lacks '{}', unlike the first", key));
      require_key(item, key);
      require_value(item, key, 0, row.emplace_back(key, read_scalar(item, key)).second);
    }
    if (std::ranges::count(rows, row) > 0)
      table.fail("matrix", rows.size(), "this row is listed twice; remove one");
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string name_of(std::string_view job, const MatrixRow& row) {
  constexpr std::size_t longest_suffix = 60;
  std::string suffix;
  for (const auto& [key, value] : row) suffix += (suffix.empty() ? "." : "-") + value;
  const auto is_unfit = [](unsigned char byte) {
    return std::isalnum(byte) == 0 && byte != '.' && byte != '-';
  };
  std::ranges::replace_if(suffix, is_unfit, '_');
  return std::string(job) + suffix.substr(0, longest_suffix);
}

}  // namespace

std::vector<MatrixRow> read_matrix(const config::Table& table) {
  return table.type_of("matrix") == config::Table::Type::list ? list_rows(table)
                                                              : multiply(table.table("matrix"));
}

std::vector<Leg> make_legs(std::string_view job, const std::vector<MatrixRow>& rows,
                           std::int64_t shards) {
  std::vector<Leg> legs;
  std::set<std::string> taken;
  for (const MatrixRow& row : rows) {
    for (std::int64_t shard = 1; shard <= shards; ++shard) {
      Leg leg{.values = row};
      if (shards > 1) leg.values.emplace_back(shard_key, fmt::format("{}/{}", shard, shards));
      leg.name = name_of(job, leg.values);
      while (!taken.insert(util::lower_case(leg.name)).second)
        leg.name += fmt::format("-{}", legs.size() + 1);
      legs.push_back(std::move(leg));
    }
  }
  return legs;
}

std::vector<const Leg*> legs_like(const Leg& leg, const std::vector<Leg>& others) {
  const auto agrees = [&](const MatrixRow::value_type& entry) {
    const auto own = std::ranges::find(leg.values, entry.first, &MatrixRow::value_type::first);
    return own == leg.values.end() || own->second == entry.second;
  };
  std::vector<const Leg*> found;
  for (const Leg& other : others) {
    if (std::ranges::all_of(other.values, agrees)) found.push_back(&other);
  }
  return found;
}

}  // namespace tracevet::ci
