#include "check/expect/expectation.hpp"

#include "check/expect/parser.hpp"
#include "util/glob.hpp"

namespace tracevet::check {

bool Term::holds_for_text(std::string_view actual) const {
  if (expression) return expression->is_found_in(actual);
  if (const auto as_number = number ? parse_number(actual) : std::nullopt)
    return holds_for_number(*as_number);
  if (relation == Relation::is) return util::glob_matches(value, actual);
  return relation == Relation::differs && !util::glob_matches(value, actual);
}

bool Term::holds_for_number(long double actual) const {
  const long double wanted = number.value_or(0);
  switch (relation) {
    case Relation::differs: return actual != wanted;
    case Relation::at_most: return actual <= wanted;
    case Relation::at_least: return actual >= wanted;
    case Relation::below: return actual < wanted;
    case Relation::above: return actual > wanted;
    default: return actual == wanted;
  }
}

std::string Clause::selection() const {
  std::string text(subject_names.at(static_cast<std::size_t>(subject)));
  for (const Term& filter : filters) text += " " + filter.text;
  return text;
}

Expectation Expectation::parse(std::string spec) {
  std::vector<Clause> clauses = parse_clauses(spec);
  return {.spec = std::move(spec), .clauses = std::move(clauses)};
}

std::vector<std::string> Expectation::args() const {
  std::vector<std::string> keys{"stream"};
  for (const Clause& clause : clauses) {
    for (const Term& filter : clause.filters) {
      if (filter.property == Property::arg) keys.push_back(filter.arg_key);
    }
  }
  return keys;
}

std::string_view Expectation::manual() {
  return R"(An expectation selects events and bounds them:

    KIND [FILTER...] [BOUND...] [each KIND [FILTER...] [BOUND...]]...

    kernel class=gemm dur>0
    op name=aten::mm count=8 each kernel class=gemm flow=yes
    annotation name='ProfilerStep#*' each work total<=20ms
    trace rank=1 world-size=2

What follows `each` must hold under every event that was selected before it: among the slices that it
encloses on its thread, and the device work that those launched.

| Kind | Selects |
|---|---|
| `op`, `annotation`, `python` | operators, user annotations, Python frames |
| `call`, `launch`, `graph-launch` | any runtime or driver call, kernel and graph launches, the latter alone |
| `kernel`, `copy`, `memset`, `work` | device work of one kind, or of all three |
| `wait`, `device-annotation` | the device's records of syncs, and annotations on its rows |
| `counter`, `memory`, `event` | counter samples, allocations and frees, any event but flows and metadata |
| `gradient-flow` | either end of a link from a forward operator to its backward; it is under its operator |
| `trace` | the trace itself, which has `rank`, `world-size` and `backend` |

| Filter | Looks at |
|---|---|
| `name`, `category`, `pid`, `tid`, `stream` | the event's own; a device is its pid |
| `class` | the kernel's class: gemm, conv, attention, collective, elementwise, reduce, copy, other |
| `op`, `launch` | the name of the innermost operator, or of the call, that led to the event |
| `under` | the name of any operator, annotation or frame that it is under |
| `flow` | `yes` if a launch and its work are joined by a flow, else `no` |
| `arg.KEY` | the arg; KEY may be a glob, and lists compare without their spaces |

| Bound | Limits |
|---|---|
| `count` | how many are selected; at least 1 unless you say |
| `dur`, `total` | the duration of each, and of all together, in `ns`, `us`, `ms` or `s` |
| `overlap` | by how much their total exceeds the time that any of them was running |
| `rows` | how many threads or streams they are on |

`=` and `!=` compare numbers, or match a glob with `*` and `?`. `~` searches for a regular expression.
`<`, `<=`, `>` and `>=` compare numbers. An event that lacks a class, a stream or an arg passes no
filter on it, not even `!=`. Quote any part that has spaces: `arg.'Input Dims'=[[2,3]]`.)";
}

}  // namespace tracevet::check
