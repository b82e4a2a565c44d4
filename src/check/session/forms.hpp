#pragma once

// How the entries of one tracer's journal must appear in a trace: a file of backends/tracers/.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "check/session/pattern.hpp"
#include "util/glob.hpp"

namespace tracevet::check {

/// By key, the patterns of which a value must meet one.
using FieldPatterns = std::map<std::string, std::vector<Pattern>>;

struct RowForm {
  std::string role;
  Pattern pid;
  std::optional<Pattern> tid;             ///< None if the profiler chooses it.
  std::optional<Pattern> unprofiled_tid;  ///< Also right, for a thread with no operators.
  std::optional<Pattern> one_for_each;    ///< What has a row to itself, whatever its tid.
  std::map<std::string, Pattern> names;   ///< By the metadata event, such as "thread_name".
};

struct EventForm {
  enum class Time : std::uint8_t { span, start, end };

  std::vector<std::string> entries;  ///< Their types.
  std::string category;
  Pattern name;
  RowForm row;
  FieldPatterns args;
  Time time = Time::span;
  util::Globs starts_flow;  ///< The names that do.
  bool finishes_flow = false;
  bool is_correlated = true;
  bool is_on_request = false;  ///< A trace has all such events of its category, or none.
  bool needs_work = false;     ///< It is left out if its row has no work.
};

struct TracerForms {
  /// The first PyTorch release whose Kineto writes all of this.
  std::pair<std::int64_t, std::int64_t> since;
  FieldPatterns header;
  FieldPatterns device;
  std::string span;                  ///< The name of the tracer's own span, if it draws one.
  std::vector<std::string> counted;  ///< The entries whose events make its `Op count`.
  Words words;
  std::vector<EventForm> events;

  /// Throws Error if there is no such tracer.
  static TracerForms of(const std::string& tracer);
};

}  // namespace tracevet::check
