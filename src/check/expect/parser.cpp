#include "check/expect/parser.hpp"

#include <algorithm>
#include <cmath>

#include "backend/vocabulary.hpp"
#include "util/duration.hpp"
#include "util/shell.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

using util::Error;
using util::quote;

constexpr std::string_view spaces = " \t\n\v\f\r";
constexpr std::string_view relation_letters = "!<>=~";

bool is_bound(Property property) {
  return property >= Property::count && property <= Property::rows;
}
bool is_time(Property property) {
  return property >= Property::duration && property <= Property::overlap;
}
bool is_text(Property property) {
  return property <= Property::flow || property == Property::backend;
}

/// The first of `letters` outside quotes, or else the text's size.
std::size_t find_bare(std::string_view text, std::string_view letters) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (letters.find(text[at]) != std::string_view::npos) return at;
    if (text[at] == '"' || text[at] == '\'')
      at = std::min(text.find(text[at], at + 1), text.size());
  }
  return text.size();
}

std::string unquoted(std::string_view word) { return util::join(util::split_words(word), ""); }

void parse_bound(Term& term) {
  if (term.relation == Relation::matches)
    throw Error("{} needs =, !=, <, <=, > or >=", quote(term.text));
  if (is_time(term.property)) {
    term.number = util::parse_duration(term.value);
    if (!term.number) throw Error("{} needs a time, such as 250us or 1.5ms", quote(term.text));
  } else {
    term.number = util::parse_integer(term.value);
    if (term.number.value_or(-1) < 0) throw Error("{} needs a whole number", quote(term.text));
  }
}

void parse_filter(Term& term) {
  const bool is_order = term.relation != Relation::is && term.relation != Relation::differs;
  if (term.property == Property::flow && (is_order || (term.value != "yes" && term.value != "no")))
    throw Error("{} should be flow=yes or flow=no", quote(term.text));
  if (term.relation == Relation::matches) {
    term.expression = util::Regex(term.value);
  } else if (is_text(term.property)) {
    if (is_order) throw Error("{} compares text, so it needs =, != or ~", quote(term.text));
    if (term.property == Property::kernel_class)
      util::parse_enum<backend::KernelClass>(backend::class_names, "kernel class", term.value);
  } else {
    term.number = parse_number(term.value);
    if (is_order && !term.number) throw Error("{} needs a number", quote(term.text));
  }
}

Term parse_term(std::string_view word) {
  const std::size_t split = find_bare(word, relation_letters);
  std::string_view value = word.substr(split);
  const auto* const relation =
      std::ranges::find_if(relation_names, [&](auto name) { return value.starts_with(name); });
  if (relation == relation_names.end() || split == 0) {
    throw Error(
        "{} is not like KEY=VALUE; put no spaces around the =, and quote a value that has some",
        quote(word));
  }
  value.remove_prefix(relation->size());
  if (value.empty()) throw Error("{} has no value", quote(word));
  if (relation_letters.find(value.front()) != std::string_view::npos) {
    throw Error("{} needs one of =, !=, ~, <, <=, > and >=; quote a value that starts with {}",
                quote(word), value.front());
  }

  Term term{.text = std::string(word),
            .relation = static_cast<Relation>(relation - relation_names.begin()),
            .value = unquoted(value)};
  const std::string key = unquoted(word.substr(0, split));
  if (constexpr std::string_view prefix = "arg."; key.starts_with(prefix)) {
    term.property = Property::arg;
    term.arg_key = key.substr(prefix.size());
    if (term.arg_key.empty()) throw Error("{} names no arg", quote(word));
  } else {
    term.property = util::parse_enum<Property>(property_names, "key", key);
  }
  (is_bound(term.property) ? parse_bound : parse_filter)(term);
  return term;
}

void add_term(Clause& clause, Term term) {
  const Subject subject = clause.subject;
  const std::string_view kind = subject_names.at(static_cast<std::size_t>(subject));
  const bool is_of_trace = term.property >= Property::rank;
  if (is_of_trace != (subject == Subject::trace)) {
    throw Error("{} does not apply to '{}'; rank, world-size and backend alone are the trace's",
                quote(term.text), kind);
  }
  const bool may_be_work =
      subject == Subject::event || (subject >= Subject::kernel && subject <= Subject::work);
  if (term.property == Property::kernel_class && !may_be_work) {
    throw Error("only device work has a class; write `{} each kernel {}`", kind,
                util::printable(term.text));
  }
  (is_bound(term.property) ? clause.bounds : clause.filters).push_back(std::move(term));
}

class Parser {
 public:
  explicit Parser(std::string_view spec) : spec_(spec) {}

  std::vector<Clause> run() {
    try {
      std::vector<Clause> clauses{clause(true)};
      while (!word_.empty()) clauses.push_back(clause(false));
      return clauses;
    } catch (const Error& error) {
      throw Error("in the expectation {}, at column {}: {} (see `tracevet explain expectation`)",
                  quote(spec_), column(), error.what());
    }
  }

 private:
  /// Stops at `each` or at the end.
  Clause clause(bool is_first) {
    if (!advance()) throw Error("a kind of event is missing, such as 'kernel'");
    Clause clause{.subject = util::parse_enum<Subject>(subject_names, "kind of event", word_)};
    while (advance()) add_term(clause, parse_term(word_));

    if (clause.subject == Subject::trace) {
      if (!is_first || !word_.empty()) throw Error("'trace' cannot be joined with 'each'");
      if (clause.filters.empty()) throw Error("'trace' needs rank, world-size or backend");
    }
    // Bounds on durations hold for nothing too, and so does `each`.
    if (std::ranges::count(clause.bounds, Property::count, &Term::property) == 0)
      clause.bounds.insert(clause.bounds.begin(), parse_term("count>=1"));
    return clause;
  }

  /// Moves to the next word, and says whether that belongs to the same clause.
  bool advance() {
    start_ = std::min(spec_.find_first_not_of(spaces, start_ + word_.size()), spec_.size());
    word_ = spec_.substr(start_, find_bare(spec_.substr(start_), spaces));
    return unquoted(word_) != "each" && !word_.empty();
  }

  std::ptrdiff_t column() const {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    return 1 + std::ranges::count_if(spec_.substr(0, start_), starts_character);
  }

  std::string_view spec_;
  std::string_view word_;
  std::size_t start_ = 0;
};

}  // namespace

std::optional<long double> parse_number(std::string_view text) {
  if (const auto integer = util::parse_integer(text)) return *integer;
  const std::optional<double> real = util::parse_real(text);
  return real && std::isfinite(*real) ? real : std::nullopt;
}

std::vector<Clause> parse_clauses(std::string_view spec) { return Parser(spec).run(); }

}  // namespace tracevet::check
