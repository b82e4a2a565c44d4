#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules {
namespace {

constexpr std::string_view explanation = R"(
Autograd numbers each forward operator, and its backward operator repeats the number. A `fwdbwd` flow
must join two that agree. Links with an end outside the recording are not judged.
)";

std::string with_numbers(const Violation& violation) {
  const auto numbered = [](Event op) {
    const trace::ArgValue number = op.arg("Sequence number");
    return fmt::format("{} ({})", describe(op), number ? number.text() : "none");
  };
  return fmt::format("{} is linked to {}", numbered(violation.event), numbered(violation.other));
}

constexpr Code mismatch{
    "mismatch",
    error,
    "a link joins different sequence numbers",
    "{share:forward-backward link} joined different sequence numbers",
    "backward time is charged to the wrong forward operator; all times are right",
    with_numbers};

class SequenceNumbers {
 public:
  explicit SequenceNumbers(const Trace& trace) : trace_(trace) {}

  /// The slices that a flow end may mean. With whole microseconds, several can start together.
  Events under(Event flow) const {
    return trace_.host_slices(flow.row_id()).between(&Event::start, flow.start(), flow.start());
  }

  bool are_shared(Events forward, Events backward) const {
    constexpr std::size_t most_candidates = 64;
    if (std::max(forward.size(), backward.size()) > most_candidates) return true;
    return std::ranges::any_of(forward, [&](Event one) {
      return of(one) &&
             std::ranges::any_of(backward, [&](Event other) { return of(one) == of(other); });
    });
  }

  trace::ArgValue of(Event op) const { return op.arg(key_); }

 private:
  const Trace& trace_;
  trace::ArgKey key_ = trace_.key("Sequence number");
};

void check(const Trace& trace, Audit& audit) {
  std::vector<Event> ends;
  for (const Event flow : trace.of(Kind::gradient_flow)) ends.push_back(flow);
  util::sort_by(ends, [](Event flow) {
    return std::tuple(flow.correlation(), flow.start(), flow.phase() != 's');
  });

  const SequenceNumbers numbers(trace);
  for (std::size_t index = 1; index < ends.size(); ++index) {
    const Event start = ends[index - 1];
    const Event finish = ends[index];
    if (start.phase() != 's' || finish.phase() != 'f' ||
        start.correlation() != finish.correlation())
      continue;
    const Events forward = numbers.under(start);
    const Events backward = numbers.under(finish);
    if (forward.empty() || backward.empty()) continue;
    audit.add_checked();
    if (!numbers.are_shared(forward, backward))
      audit.flag(mismatch, backward.front(), forward.front());
  }
}

}  // namespace

Rule fwdbwd_sequence() {
  return {.id = "fwdbwd-sequence",
          .summary = "Linked forward and backward operators share a sequence number.",
          .explanation = explanation,
          .codes = {mismatch},
          .args = {"Sequence number"},
          .check = check};
}

}  // namespace tracevet::check::rules
