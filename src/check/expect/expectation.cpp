#include "check/expect/expectation.hpp"

#include <algorithm>

#include "backend/vocabulary.hpp"
#include "util/duration.hpp"
#include "util/glob.hpp"
#include "util/shell.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

using util::Error;
using util::quote;

bool is_bound(Property property) {
  return property >= Property::count && property <= Property::rows;
}
bool is_of_trace(Property property) { return property >= Property::rank; }

std::optional<long double> parse_number(std::string_view text) {
  if (const auto integer = util::parse_integer(text)) return *integer;
  return util::parse_real(text);
}

void parse_value(Term& term) {
  const bool is_time = term.property >= Property::duration && term.property <= Property::overlap;
  const bool is_text_relation = term.relation == Relation::is || term.relation == Relation::differs;
  if (is_time) {
    term.number = util::parse_duration(term.value);
    if (!term.number) throw Error("{} needs a time, such as 250us or 1.5ms", quote(term.text));
  } else {
    term.number = parse_number(term.value);
  }

  if (term.relation == Relation::matches) {
    if (is_bound(term.property)) throw Error("{} needs =, !=, <, <=, > or >=", quote(term.text));
    term.expression = util::Regex(term.value);
  } else if (!term.number && (is_bound(term.property) || !is_text_relation)) {
    throw Error("{} needs a number", quote(term.text));
  } else if (term.property == Property::kernel_class) {
    util::parse_enum<backend::KernelClass>(backend::class_names, "kernel class", term.value);
  } else if (term.property == Property::flow && term.value != "yes" && term.value != "no") {
    throw Error("{} needs yes or no", quote(term.text));
  }
}

Term parse_term(const std::string& word) {
  const std::size_t split = word.find_first_of("!<>=~");
  const std::string_view rest = std::string_view(word).substr(std::min(split, word.size()));
  const auto* const relation =
      std::ranges::find_if(relation_names, [&](auto name) { return rest.starts_with(name); });
  if (relation == relation_names.end())
    throw Error("{} is not like KEY=VALUE; quote a value that has spaces", quote(word));

  constexpr std::string_view arg_prefix = "arg.";
  Term term{.text = word,
            .relation = static_cast<Relation>(relation - relation_names.begin()),
            .value = std::string(rest.substr(relation->size()))};
  if (word.starts_with(arg_prefix)) {
    term.property = Property::arg;
    term.arg_key = word.substr(arg_prefix.size(), split - arg_prefix.size());
  } else {
    term.property = util::parse_enum<Property>(property_names, "key", word.substr(0, split));
  }
  parse_value(term);
  return term;
}

Clause parse_clause(std::span<const std::string> words) {
  if (words.empty())
    throw Error("a clause is empty; it starts with a kind of event, such as 'kernel'");
  Clause clause{.subject =
                    util::parse_enum<Subject>(subject_names, "kind of event", words.front())};
  for (const std::string& word : words.subspan(1)) {
    Term term = parse_term(word);
    if (is_of_trace(term.property) != (clause.subject == Subject::trace)) {
      throw Error("{} does not apply to '{}'", quote(word), words.front());
    }
    (is_bound(term.property) ? clause.bounds : clause.filters).push_back(std::move(term));
  }
  if (clause.subject == Subject::trace && clause.filters.empty())
    throw Error("'trace' needs rank, world-size or backend");
  // Bounds on durations hold for nothing too, and so does `each`.
  if (std::ranges::count(clause.bounds, Property::count, &Term::property) == 0) {
    clause.bounds.insert(clause.bounds.begin(), parse_term("count>=1"));
  }
  return clause;
}

}  // namespace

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
  Expectation expectation{.spec = std::move(spec)};
  try {
    const std::vector<std::string> words = util::split_words(expectation.spec);
    for (auto first = words.begin();; ++first) {
      const auto last = std::find(first, words.end(), "each");
      expectation.clauses.push_back(parse_clause({first, last}));
      if ((first = last) == words.end()) break;
    }
    if (expectation.clauses.size() > 1 &&
        std::ranges::count(expectation.clauses, Subject::trace, &Clause::subject) > 0) {
      throw Error("'trace' cannot be joined with 'each'");
    }
  } catch (const Error& error) {
    throw Error("in the expectation {}: {} (see `tracevet explain expectation`)",
                quote(expectation.spec), error.what());
  }
  return expectation;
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
`<`, `<=`, `>` and `>=` compare numbers. Quote any part that has spaces: `arg.'Input Dims'=[[2,3]]`.)";
}

}  // namespace tracevet::check
