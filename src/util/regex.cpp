#include "util/regex.hpp"

#include <mutex>

#include <re2/re2.h>

#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::util {

class Regex::Expression {
 public:
  explicit Expression(std::string pattern) : pattern_(std::move(pattern)) {}

  const RE2& compiled() {
    std::call_once(once_, [&] { compiled_ = std::make_unique<RE2>(pattern_, RE2::Quiet); });
    if (!compiled_->ok())
      throw Error("invalid regular expression: {}", printable(compiled_->error()));
    return *compiled_;
  }

 private:
  std::string pattern_;
  std::once_flag once_;
  std::unique_ptr<RE2> compiled_;
};

Regex::Regex(const std::string& pattern, Compile compile)
    : expression_(std::make_shared<Expression>(pattern)) {
  if (compile == Compile::now) expression_->compiled();
}

bool Regex::is_found_in(std::string_view text) const {
  return RE2::PartialMatch(text, expression_->compiled());
}

}  // namespace tracevet::util
