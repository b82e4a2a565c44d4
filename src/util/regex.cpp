#include "util/regex.hpp"

#include <re2/re2.h>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::util {

Regex::Regex(const std::string& pattern)
    : expression_(std::make_shared<const RE2>(pattern, RE2::Quiet)) {
  if (!expression_->ok()) {
    throw Error("invalid regular expression: {}", printable(expression_->error()));
  }
}

bool Regex::is_found_in(std::string_view text) const {
  return RE2::PartialMatch(text, *expression_);
}

}  // namespace tracevet::util
