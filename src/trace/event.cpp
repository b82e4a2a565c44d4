#include "trace/event.hpp"

#include <bit>

#include <fmt/format.h>

namespace tracevet::trace {

std::optional<double> ArgValue::number() const {
  if (is(JsonType::integer)) return static_cast<double>(arg_->value);
  if (is(JsonType::real)) return std::bit_cast<double>(arg_->value);
  return std::nullopt;
}

std::string ArgValue::text() const {
  if (arg_ == nullptr) return "";
  switch (arg_->type) {
    case JsonType::boolean: return is_false() ? "false" : "true";
    case JsonType::integer: return std::to_string(arg_->value);
    case JsonType::real: return fmt::to_string(std::bit_cast<double>(arg_->value));
    default: return std::string(values_->all()[arg_->value].second);
  }
}

Event Event::op() const {
  Event outer = parent();
  while (outer && outer.kind() != Kind::op) outer = outer.parent();
  return outer;
}

Events Event::work() const {
  const Links& links = trace_->links_;
  if (!has_work()) return {*trace_, {}};
  const auto rest = std::span(links.work).subspan(links.first_work[id_]);
  const auto is_own = [&](EventId work) { return links.parent[work] == id_; };
  return {*trace_, {rest.begin(), std::ranges::find_if_not(rest, is_own)}};
}

}  // namespace tracevet::trace
