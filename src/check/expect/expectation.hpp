#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/regex.hpp"

namespace tracevet::check {

/// What a clause selects.
enum class Subject : std::uint8_t {
  event,
  op,
  annotation,
  python,
  call,
  launch,
  graph_launch,
  kernel,
  copy,
  memset,
  work,
  wait,
  device_annotation,
  counter,
  memory,
  gradient_flow,
  trace,
};

constexpr std::array<std::string_view, 17> subject_names{"event",
                                                         "op",
                                                         "annotation",
                                                         "python",
                                                         "call",
                                                         "launch",
                                                         "graph-launch",
                                                         "kernel",
                                                         "copy",
                                                         "memset",
                                                         "work",
                                                         "wait",
                                                         "device-annotation",
                                                         "counter",
                                                         "memory",
                                                         "gradient-flow",
                                                         "trace"};

enum class Property : std::uint8_t {
  // Filters on events.
  name,
  category,
  kernel_class,
  op,
  under,
  launch,
  flow,
  pid,
  tid,
  stream,
  arg,
  // Bounds on what the filters select.
  count,
  duration,
  total,
  overlap,
  rows,
  // Of the trace.
  rank,
  world_size,
  backend,
};

constexpr std::array<std::string_view, 19> property_names{
    "name",    "category", "class",  "op",         "under",  "launch", "flow",
    "pid",     "tid",      "stream", "arg.KEY",    "count",  "dur",    "total",
    "overlap", "rows",     "rank",   "world-size", "backend"};

/// The longer spellings come first, for the parser.
enum class Relation : std::uint8_t { differs, at_most, at_least, is, matches, below, above };
constexpr std::array<std::string_view, 7> relation_names{"!=", "<=", ">=", "=", "~", "<", ">"};

/// One `KEY=VALUE`.
struct Term {
  std::string text;  ///< As it was written.
  Property property = Property::name;
  std::string arg_key;  ///< A glob.
  Relation relation = Relation::is;
  std::string value;
  std::optional<long double> number;  ///< Wide enough for any 64-bit id. Times are nanoseconds.
  std::optional<util::Regex> expression;

  bool holds_for_text(std::string_view actual) const;
  bool holds_for_number(long double actual) const;
};

struct Clause {
  Subject subject = Subject::event;
  std::vector<Term> filters;
  std::vector<Term> bounds;

  /// "kernel class=gemm"
  std::string selection() const;
};

/// What a trace must show. Each clause applies under every event that the one before selects.
struct Expectation {
  std::string spec;
  std::vector<Clause> clauses;

  /// Throws Error, naming the word at fault.
  static Expectation parse(std::string spec);
  /// The syntax, in Markdown.
  static std::string_view manual();

  /// Globs for the args that it reads.
  std::vector<std::string> args() const;
};

}  // namespace tracevet::check
