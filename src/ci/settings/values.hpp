#pragma once

// Reads single values of `[ci]`. What these let through can be written into a workflow as it is.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ci/pattern.hpp"
#include "config/table.hpp"
#include "model/plan.hpp"

namespace tracevet::ci {

enum class Lines : std::uint8_t { one, many };

/// Text whose only expressions are `${{ vars.NAME }}`, and `${{ matrix.KEY }}` for a key of `row`.
/// Throws Error otherwise, since any other may carry text from the event.
void require_template(std::string_view text, const model::MatrixRow& row, Lines lines = Lines::one);
/// The same, read from a table; empty if absent.
std::string read_template(const config::Table& table, std::string_view key,
                          const model::MatrixRow& row, Lines lines = Lines::one);
/// Puts the row's values in place of its expressions.
std::string expand(std::string_view text, const model::MatrixRow& row);

/// One line with no expression; empty if absent.
std::string read_line(const config::Table& table, std::string_view key);
/// A string or a list of them.
std::vector<std::string> read_list(const config::Table& table, std::string_view key);
/// A string, or an integer as text.
std::string read_scalar(const config::Table& table, std::string_view key);
std::optional<std::int64_t> read_count(const config::Table& table, std::string_view key,
                                       std::int64_t most);
Filter read_filter(const config::Table& table, std::string_view key);
/// What pip installs tracevet from; empty for `false`.
std::optional<std::string> read_install(const config::Table& table);

/// GitHub takes no notice of case in the names of jobs, variables, secrets, inputs and matrix keys.
bool is_same_name(std::string_view a, std::string_view b);

/// Letters, digits, underscores and the `extra` characters, with no digit or extra one first.
bool is_identifier(std::string_view text, std::string_view extra = "");

}  // namespace tracevet::ci
