#pragma once

#include <string_view>
#include <vector>

namespace tracevet::util {

/// Whether a variable with this name and value holds a secret.
bool is_secret_variable(std::string_view name, std::string_view value);
/// The same for a key in data, where `key` or `signature` alone is an ordinary word.
bool is_secret_field(std::string_view name, std::string_view value);

/// The parts of the text that the name before them shows to be secrets, in order.
std::vector<std::string_view> find_assigned_secrets(std::string_view text);

}  // namespace tracevet::util
