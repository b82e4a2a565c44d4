#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace tracevet::util {

/// An RE2 expression: linear time on any text. Cheap to copy, safe to share between threads.
class Regex {
 public:
  /// Compiling takes time and memory, which a pattern that is known to be valid can put off.
  enum class Compile : std::uint8_t { now, on_first_use };

  /// Throws Error if the pattern is invalid.
  explicit Regex(const std::string& pattern, Compile compile = Compile::now);

  bool is_found_in(std::string_view text) const;

 private:
  class Expression;
  std::shared_ptr<Expression> expression_;
};

}  // namespace tracevet::util
