#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/result.hpp"
#include "util/text.hpp"

namespace tracevet::model {

/// What two traces or runs can differ in. Reports keep this order.
enum class Aspect : std::uint8_t {
  statuses,
  findings,
  flows,
  work,
  calls,
  operators,
  stacks,
  memory,
  fields,
};

constexpr std::array<std::string_view, 9> aspect_names{
    "statuses", "findings", "flows", "work", "calls", "operators", "stacks", "memory", "fields"};

constexpr std::string_view name_of(Aspect aspect) {
  return aspect_names.at(static_cast<std::size_t>(aspect));
}

/// What one side has: a count, or words such as "pass", "absent" and "3 of 25".
using Reading = std::variant<std::uint64_t, std::string>;

inline std::string text_of(const Reading& reading) {
  const auto* count = std::get_if<std::uint64_t>(&reading);
  return count != nullptr ? util::with_commas(*count) : std::get<std::string>(reading);
}

/// Its strings may hold any bytes from a trace: renderers escape them.
struct Difference {
  std::string scope;  ///< Between runs, the result or its trace: "gemm on soft".
  Aspect aspect = Aspect::statuses;
  std::string subject;  ///< "gemm kernels under aten::mm"
  Reading a;
  Reading b;
  std::string detail;         ///< One line that may explain it, such as a finding's message.
  bool is_explained = false;  ///< It only repeats that a result of `broken` or `fixed` fails.
};

struct DiffSide {
  std::string path;
  std::string summary;  ///< "cuda, 4,120 events"
};

struct DiffReport {
  DiffSide a;
  DiffSide b;
  std::uint64_t compared = 0;           ///< Facts, alike or not.
  std::vector<Difference> differences;  ///< By scope, then by aspect, then the largest first.
  std::uint64_t omitted = 0;            ///< Further differences, if the report has been abridged.
  std::vector<std::string> notes;       ///< What could not be compared.
  /// Between runs, B's results with the failures that A lacks as their unexcused ones, and A's so.
  std::vector<Result> broken;
  std::vector<Result> fixed;
};

}  // namespace tracevet::model
