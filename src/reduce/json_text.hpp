#pragma once

// Takes strict JSON apart as text, so that each number keeps the digits that it was written with.

#include <string>
#include <string_view>
#include <vector>

namespace tracevet::reduce {

struct Member {
  std::string key;    ///< Unescaped. Empty for the element of an array.
  std::string value;  ///< JSON.
};

/// Of an object or an array.
std::vector<Member> members_of(std::string_view json);
std::string object_of(const std::vector<Member>& members);

/// All ASCII.
std::string json_string(std::string_view text);
std::string text_of_string(std::string_view json);

}  // namespace tracevet::reduce
