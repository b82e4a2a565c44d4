#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/error.hpp"

namespace tracevet::util {

/// "unknown scenario 'gem'; did you mean 'gemm'?", or with all the choices if none is near.
std::string unknown_name(std::string_view what, std::string_view word,
                         std::span<const std::string_view> choices);

/// The item whose `name_of` is `word`. Throws an Error that says `unknown_name` if there is none.
template <typename Items, typename Name>
const auto& find_named(const Items& items, Name name_of, std::string_view what,
                       std::string_view word) {
  std::vector<std::string_view> names;
  for (const auto& item : items) {
    if (item.*name_of == word) return item;
    names.emplace_back(item.*name_of);
  }
  throw Error("{}", unknown_name(what, word, names));
}

/// The same for an enumeration whose values index `names`.
template <typename Enum, std::size_t size>
Enum parse_enum(const std::array<std::string_view, size>& names, std::string_view what,
                std::string_view word) {
  for (std::size_t index = 0; index < size; ++index) {
    if (names.at(index) == word) return static_cast<Enum>(index);
  }
  throw Error("{}", unknown_name(what, word, names));
}

}  // namespace tracevet::util
