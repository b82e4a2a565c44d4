#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "model/finding.hpp"
#include "trace/event.hpp"

namespace tracevet::check {

using model::Severity;
using trace::Event;
using trace::Events;
using trace::Kind;
using trace::Role;
using trace::Trace;
using util::Nanoseconds;

struct Fault {
  Event event;
  Event other;  ///< The event that it contradicts, if there is one.
};

using Faults = std::vector<Fault>;

struct Verdict {
  Severity severity = Severity::error;
  std::string message;
  std::string_view impact;  ///< What follows, and which numbers can still be trusted.
};

/// "hipGraphLaunch, correlation 412"
std::string describe(Event event);
/// "25 of 1,200 graph launches"
std::string share(std::size_t count, std::size_t total, std::string_view noun);

/// Collects what one rule finds in one trace.
class Audit {
 public:
  using Describe = std::function<std::string(const Fault&)>;

  Audit(std::size_t most_examples, Nanoseconds tolerance)
      : most_examples_(most_examples), tolerance_(tolerance) {}

  /// The rule's own, unless the user has set another.
  Nanoseconds tolerance() const { return tolerance_; }

  void add_checked(std::uint64_t count = 1) { checked_ += count; }
  std::uint64_t checked() const { return checked_; }

  /// Makes one finding of the faults, if there are any, with the earliest as examples.
  void report(const Faults& faults, Verdict verdict, const Describe& describe_fault = {});
  /// The same for faults that are not events.
  void report(std::uint64_t count, Verdict verdict, std::span<const model::Example> examples = {});

  /// They lack their rule and path.
  std::vector<model::Finding>& findings() { return findings_; }

 private:
  std::size_t most_examples_;
  Nanoseconds tolerance_;
  std::uint64_t checked_ = 0;
  std::vector<model::Finding> findings_;
};

}  // namespace tracevet::check
