#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "check/code.hpp"

namespace tracevet::check {

using model::Parameters;
using model::Severity;
using trace::Event;
using trace::Events;
using trace::Kind;
using trace::Role;
using trace::Trace;
using util::Nanoseconds;

/// "hipGraphLaunch, correlation 412"
std::string describe(Event event);
/// " (ts 5000015.250, pid 100, tid 7)": how to find it in a viewer.
std::string whereabouts(Event event);
/// "ProfilerStep#4 follows ProfilerStep#2"
std::string relate(const Violation& pair, std::string_view relation);

/// For a share of something other than all that the rule checked.
inline Parameters out_of(std::size_t total) {
  return {{"total", static_cast<std::int64_t>(total)}};
}

/// A finding, and the events behind it by their offsets in the file.
struct Found {
  static constexpr std::uint64_t no_event = ~std::uint64_t{0};

  model::Finding finding;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> violations;
};

/// Collects what one rule finds in one trace.
class Audit {
 public:
  using Describe = std::function<std::string(const Violation&)>;

  Audit(std::size_t most_examples, Nanoseconds tolerance)
      : most_examples_(most_examples), tolerance_(tolerance) {}

  /// The rule's own, unless the user has set another.
  Nanoseconds tolerance() const { return tolerance_; }

  void add_checked(std::uint64_t count = 1) { checked_ += count; }
  std::uint64_t checked() const { return checked_; }

  /// The events flagged with one code make one finding, whose `total` is all that was checked. The
  /// code must outlive the audit.
  void flag(const Code& code, Event event, Event other = {}) {
    flagged_[&code].push_back({event, other});
  }
  /// Makes one finding of the violations, if there are any, with the earliest as examples.
  void report(const Code& code, const Violations& violations, Parameters parameters = {},
              const Describe& example = {});
  /// The same for violations that are not events.
  void report(const Code& code, std::uint64_t count, Parameters parameters = {},
              std::span<const model::Example> examples = {});

  /// They lack their rule and path. The trace must still be there.
  std::vector<Found> take_found();
  std::vector<model::Finding> take_findings();

 private:
  std::size_t most_examples_;
  Nanoseconds tolerance_;
  std::uint64_t checked_ = 0;
  std::map<const Code*, Violations> flagged_;
  std::vector<Found> found_;
};

}  // namespace tracevet::check
