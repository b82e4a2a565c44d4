#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tracevet::integrate {

struct Token {
  std::string text;  ///< A line end, for the end of a preprocessor directive.
  std::size_t line = 0;
};

/// What a compiler sees of a C++ header: no comments, no layout, and not the guard that PyTorch
/// wraps around each header that it installs.
std::vector<Token> header_tokens(std::string_view source);

/// The lines at which two headers first part. 0 stands for the end of the file.
struct Parting {
  std::size_t left_line = 0;
  std::size_t right_line = 0;
};

std::optional<Parting> first_difference(const std::vector<Token>& left,
                                        const std::vector<Token>& right);

}  // namespace tracevet::integrate
