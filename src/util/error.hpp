#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace tracevet::util {

/// The job cannot be done. The message names the cause and the remedy, and is shown as it is.
/// What is merely wrong with an input under test is a value, never an Error.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace tracevet::util
