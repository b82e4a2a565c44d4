#include "check/code.hpp"

#include "util/duration.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

std::string format_field(std::string_view field, std::uint64_t count,
                         const model::Parameters& parameters) {
  const std::string name(field.substr(0, field.find_first_of(":?")));
  const std::string style(field.substr(std::min(field.size(), name.size() + 1)));
  if (name == "count") return util::count_of(count, style);
  if (name == "share") {
    return util::with_commas(count) + " of " +
           util::count_of(std::get<std::int64_t>(parameters.at("total")), style);
  }
  const model::Parameter& value = parameters.at(name);
  if (const auto* text = std::get_if<std::string>(&value))
    return text->empty() ? "" : style + *text;
  const std::int64_t number = std::get<std::int64_t>(value);
  if (style.empty()) return std::to_string(number);
  if (style == "time") return util::format_duration(number);
  if (style == "number") return number == 0 ? "none" : util::with_commas(number);
  return util::count_of(number, style);
}

}  // namespace

std::string format_message(std::string_view pattern, std::uint64_t count,
                           const model::Parameters& parameters) {
  std::string text;
  for (auto open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const std::size_t close = pattern.find('}', open);
    text += pattern.substr(0, open);
    text += format_field(pattern.substr(open + 1, close - open - 1), count, parameters);
    pattern.remove_prefix(close + 1);
  }
  return text += pattern;
}

}  // namespace tracevet::check
