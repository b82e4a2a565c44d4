#include "trace/event.hpp"

#include <bit>

#include <fmt/format.h>

#include "util/sort.hpp"

namespace tracevet::trace {

std::optional<double> ArgValue::number() const {
  if (is(JsonType::integer)) return static_cast<double>(value_);
  if (is(JsonType::real)) return std::bit_cast<double>(value_);
  return std::nullopt;
}

std::string ArgValue::text() const {
  if (values_ == nullptr) return "";
  switch (type_) {
    case JsonType::boolean: return is_false() ? "false" : "true";
    case JsonType::integer: return std::to_string(value_);
    case JsonType::real: return fmt::to_string(std::bit_cast<double>(value_));
    default: return std::string(values_->all()[value_].second);
  }
}

Event Event::op() const {
  Event outer = parent();
  while (outer && outer.kind() != Kind::op) {
    outer = outer.kind() == Kind::annotation ? (*trace_)[trace_->links_.outer_op[outer.ordinal()]]
                                             : outer.parent();
  }
  return outer;
}

Events Event::work() const {
  const Links& links = trace_->links_;
  const std::uint32_t first = links.first_work[ordinal()];
  if (first == no_event) return {*trace_, {}};
  const auto rest = std::span(links.work).subspan(first);
  const auto is_own = [&](EventId work) { return (*trace_)[work].parent() == *this; };
  if (!is_call(kind())) return {*trace_, {rest.begin(), std::ranges::find_if_not(rest, is_own)}};
  // A call's work is all together. Most have one kernel, and a graph's launch may have millions.
  return {*trace_,
          {rest.begin(),
           util::partition_point_near(rest.begin(), rest.begin() + 1, rest.end(), is_own)}};
}

}  // namespace tracevet::trace
