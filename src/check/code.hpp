#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "trace/event.hpp"

namespace tracevet::check {

struct Violation {
  trace::Event event;
  trace::Event other;  ///< The event that it contradicts, if there is one.
};

using Violations = std::vector<Violation>;

/// One of the ways to break a rule. Users' known failures name its id, and may match its message.
struct Code {
  std::string_view id;
  model::Severity severity;
  std::string_view summary;
  std::string_view message;  ///< A template for `format_message`.
  std::string_view impact;   ///< What follows, and which numbers can still be trusted.
  std::string (*example)(const Violation&) = nullptr;  ///< By default, the event's name.

  /// Another code with the same message, impact and examples.
  constexpr Code variant(std::string_view new_id, model::Severity new_severity,
                         std::string_view new_summary) const {
    return {new_id, new_severity, new_summary, message, impact, example};
  }
};

/// Fills in a template. A field names a parameter or `count`, and may say how to write it:
///
///     {rank}          3                       {skew:time}      12.5 us
///     {count:launch}  2,000 launches          {found:number}   2,000, or "none"
///     {share:launch}  25 of 1,200 launches    {group? in }     " in tp", or nothing if it is empty
std::string format_message(std::string_view pattern, std::uint64_t count,
                           const model::Parameters& parameters);

}  // namespace tracevet::check
