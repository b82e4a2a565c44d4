#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace tracevet::util {

/// An RE2 expression: linear time on any text. Cheap to copy, safe to share between threads.
class Regex {
 public:
  /// Throws Error if the pattern is invalid.
  explicit Regex(const std::string& pattern);

  bool is_found_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
};

}  // namespace tracevet::util
