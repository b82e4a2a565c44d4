#include "check/session/pattern.hpp"

#include <fmt/format.h>

#include "util/error.hpp"
#include "util/microseconds.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

/// In gigabytes a second.
Wanted rate(std::int64_t bytes, util::Nanoseconds duration) {
  if (duration <= 0) return Wanted::anything();
  const double speed = static_cast<double>(bytes) / static_cast<double>(duration);
  // A profiler may move an end by a nanosecond after it has divided.
  const double margin = 2 * speed / static_cast<double>(duration);
  return {{fmt::to_string(speed), trace::JsonType::real}, false, margin};
}

}  // namespace

Pattern::Pattern(std::string_view text) : is_glob_(text.find('*') != std::string_view::npos) {
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) throw util::Error("a brace is left open");
    const std::string_view field = text.substr(open + 1, close - open - 1);
    const std::size_t sign = std::min(field.find_first_of(":+"), field.size());
    const std::string_view rest = field.substr(sign);
    parts_.push_back(
        {.before = std::string(text.substr(0, open)),
         .field = std::string(field.substr(0, sign)),
         .style = std::string(rest.starts_with(':') ? rest.substr(1) : ""),
         .addend = rest.starts_with('+') ? util::parse_integer(rest.substr(1)).value_or(0) : 0});
    text.remove_prefix(close + 1);
  }
  tail_ = text;
}

std::optional<Wanted> Pattern::fill(const Part& part, const PatternSource& source) {
  std::optional<Wanted> value = source.field(part.field);
  if (!value || (part.style.empty() && part.addend == 0)) return value;
  const std::int64_t number = std::clamp(util::parse_integer(value->text).value_or(0),
                                         -util::longest_time, util::longest_time);
  if (part.style.empty()) {
    value->text = std::to_string(number + part.addend);
  } else if (part.style == "rounded") {
    value->margin = 0.5;
  } else if (part.style == "rate") {
    value = rate(number, source.duration);
  } else if (part.style == "us" || part.style == "ts") {
    value = Wanted{{util::as_microseconds(number - (part.style == "ts" ? source.base_time : 0))}};
  } else if (const auto& table = source.words->at(part.style); table.contains(value->text)) {
    value->text = table.at(value->text);
  }
  return value;
}

std::optional<Wanted> Pattern::fill(const PatternSource& source) const {
  // A field by itself keeps its type.
  if (parts_.size() == 1 && parts_.front().before.empty() && tail_.empty())
    return fill(parts_.front(), source);

  Wanted whole{.is_glob = is_glob_};
  for (const Part& part : parts_) {
    const std::optional<Wanted> value = fill(part, source);
    if (!value) return std::nullopt;
    whole.text += part.before + value->text;
  }
  whole.text += tail_;
  if (parts_.empty() && util::parse_integer(tail_)) whole.type = trace::JsonType::integer;
  return whole;
}

}  // namespace tracevet::check
