#include "model/failure.hpp"

#include <cstdlib>
#include <string_view>

namespace tracevet::model {
namespace {

template <typename Value>
Value parameter(const Parameters& parameters, const std::string& name) {
  const auto found = parameters.find(name);
  const Value* value = found == parameters.end() ? nullptr : std::get_if<Value>(&found->second);
  return value == nullptr ? Value() : *value;
}

}  // namespace

std::string Failure::id() const {
  return qualified_code() + (expectation.empty() ? "" : ' ' + without_measurements(expectation));
}

std::string Failure::qualified_code() const { return rule + '/' + (code.empty() ? "*" : code); }

bool Failure::is_like(const Failure& other) const {
  const auto agree = [](const std::string& one, const std::string& another) {
    return one.empty() || another.empty() || one == another;
  };
  // Where a thread happens to be when its time is up says little.
  return rule == other.rule && agree(code, other.code) &&
         (rule != "crash" || agree(text("function"), other.text("function"))) &&
         agree(without_measurements(expectation), without_measurements(other.expectation));
}

bool Failure::is_worse_than(const Failure& other) const {
  const auto miss = [](const Failure& it) {
    return std::abs(static_cast<double>(it.number("found")) -
                    static_cast<double>(it.number("wanted")));
  };
  const auto share = [](const Failure& it) {
    return static_cast<double>(it.count) / static_cast<double>(it.number("total"));
  };
  // The first release stored no parameters.
  if (count == other.count)
    return !other.code.empty() && !code.empty() && miss(*this) > miss(other);
  // Where there are simply more events, more of them are at fault.
  const bool are_shares = number("total") > 0 && other.number("total") > 0;
  return count > other.count && (!are_shares || share(*this) > share(other));
}

std::int64_t Failure::number(const std::string& name) const {
  return parameter<std::int64_t>(parameters, name);
}

std::string Failure::text(const std::string& name) const {
  return parameter<std::string>(parameters, name);
}

std::string without_measurements(std::string expectation) {
  constexpr std::size_t shortest = 4;
  std::string& text = expectation;
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string::npos;) {
    const std::string_view rest = std::string_view(text).substr(at);
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
    const std::size_t length = number.size();
    // In a fresh container the ids of processes and threads are short.
    const std::string_view key = std::string_view(text).substr(0, at);
    const bool is_id = key.ends_with("id=") && !key.ends_with("grid=");
    const bool is_measured = is_id || length >= shortest || number.find('.') < length - 1;
    if (is_measured) text.replace(at, length, 1, '*');
    at += is_measured ? 1 : length;
  }
  return expectation;
}

}  // namespace tracevet::model
