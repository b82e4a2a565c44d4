#include "check/rule.hpp"
#include "util/sort.hpp"

namespace tracevet::check::rules::fwdbwd_sequence {
namespace {

constexpr std::string_view explanation = R"(
Autograd numbers each forward operator, and its backward operator repeats the number. A `fwdbwd` flow
must join two that agree. Links with an end outside the recording are not judged. A link with two
starts, or with an end on a device, warns.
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
constexpr Code bad_end{
    "bad-end", warning, "a link has a second start, or an end on a device",
    "{count:forward-backward flow end} gave a link a second start, or sat on a device",
    "viewers draw arrows that are not there; times are unaffected"};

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
    const auto is_on_device = [&](Event end) {
      return trace.host_slices(end.row_id()).empty() && !trace.device_work(end.row_id()).empty();
    };
    if (start.phase() == 's' && start.correlation() == finish.correlation() &&
        (finish.phase() == 's' || is_on_device(start) || is_on_device(finish)))
      audit.flag(bad_end, is_on_device(start) ? start : finish);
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

Rule rule() {
  return {.id = "fwdbwd-sequence",
          .summary = "Linked forward and backward operators share a sequence number.",
          .explanation = explanation,
          .codes = {mismatch, bad_end},
          .args = {"Sequence number"},
          .check = check};
}

}  // namespace tracevet::check::rules::fwdbwd_sequence
