#include "util/duration.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "util/text.hpp"

namespace tracevet::util {
namespace {

struct Unit {
  std::string_view name;
  int scale;
};

constexpr std::array<Unit, 4> units{{{"ns", 0}, {"us", 3}, {"ms", 6}, {"s", 9}}};

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool take(std::string_view& text, char character) {
  const bool found = text.starts_with(character);
  if (found) text.remove_prefix(1);
  return found;
}

}  // namespace

std::optional<Nanoseconds> parse_scaled(std::string_view number, int scale) {
  const bool negative = take(number, '-');
  const std::string_view whole = take_digits(number);
  const std::string_view fraction = take(number, '.') ? take_digits(number) : "";
  if (take(number, 'e') || take(number, 'E')) {
    const int sign = take(number, '-') ? -1 : 1;
    if (sign > 0) take(number, '+');
    const std::string_view exponent = take_digits(number);
    if (exponent.empty()) return std::nullopt;
    constexpr std::int64_t beyond_any_time = 1000;
    scale += sign * static_cast<int>(std::min(parse_integer(exponent).value_or(beyond_any_time),
                                              beyond_any_time));
  }
  if (whole.empty() || !number.empty()) return std::nullopt;

  const auto digit = [&](std::size_t index) {
    if (index < whole.size()) return whole[index] - '0';
    return index - whole.size() < fraction.size() ? fraction[index - whole.size()] - '0' : 0;
  };
  const std::ptrdiff_t kept = std::ssize(whole) + scale;
  Nanoseconds value = 0;
  for (std::ptrdiff_t index = 0; index < kept; ++index) {
    if (value >= longest_time / 10) return negative ? -longest_time : longest_time;
    value = (value * 10) + digit(index);
  }
  if (kept >= 0 && digit(kept) >= 5) ++value;
  return negative ? -value : value;
}

std::optional<Nanoseconds> parse_duration(std::string_view text) {
  if (text == "0") return 0;
  for (const Unit& unit : units) {
    if (text.ends_with(unit.name)) {
      return parse_scaled(trim(text.substr(0, text.size() - unit.name.size())), unit.scale);
    }
  }
  return std::nullopt;
}

std::string format_duration(Nanoseconds duration) {
  auto value = static_cast<double>(duration);
  std::size_t unit = 0;
  for (; std::abs(value) >= 1000 && unit + 1 < units.size(); ++unit) value /= 1000;
  if (std::abs(value) >= 100) return fmt::format("{:.0f} {}", value, units.at(unit).name);
  return fmt::format("{:.3g} {}", value, units.at(unit).name);
}

}  // namespace tracevet::util
