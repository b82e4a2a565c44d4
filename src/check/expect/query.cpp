#include "check/expect/query.hpp"

#include <algorithm>
#include <unordered_set>

#include "check/expect/selector.hpp"
#include "trace/args.hpp"
#include "util/sort.hpp"
#include "util/text.hpp"

namespace tracevet::check {
namespace {

bool is_selected(const Clause& clause, Event event, Selector& selector) {
  const auto lasts = [&](const Term& bound) {
    return bound.property != Property::duration || bound.holds_for_number(event.duration());
  };
  return selector.failed_filter(clause, event) == nullptr &&
         std::ranges::all_of(clause.bounds, lasts);
}

std::vector<model::EventArg> listed_args(const Trace& trace, Event event) {
  std::vector<model::EventArg> args;
  if (event.has(trace::Field::external_id))
    args.push_back({"External id", std::to_string(event.external_id())});
  if (event.has(trace::Field::correlation))
    args.push_back({"correlation", std::to_string(event.correlation())});
  std::unordered_set<std::uint32_t> keys;
  for (const trace::Arg& arg : args_of(trace, event)) {
    if (!keys.insert(arg.key).second) continue;
    args.push_back({.key = std::string(name_of(trace, trace::ArgKey{arg.key})),
                    .text = value_of(trace, arg).text(),
                    .is_string = arg.type == trace::JsonType::string});
  }
  return args;
}

}  // namespace

Query::Query(std::string spec) : clauses_(Expectation::parse(std::move(spec)).clauses) {
  for (const Clause& clause : clauses_) {
    if (clause.subject == Subject::trace)
      throw util::Error("'trace' selects no events; name a kind of event, such as 'kernel'");
    for (const Term& bound : clause.bounds) {
      // Every clause has that count unless it gives another.
      if (bound.property == Property::duration || bound.text == "count>=1") continue;
      throw util::Error("{} bounds events rather than selecting them; it belongs in an expectation",
                        util::quote(bound.text));
    }
  }
}

std::vector<Event> Query::events_in(const Trace& trace) const {
  Selector selector(trace);
  std::vector<Event> selected;
  for (const Clause& clause : clauses_) {
    selected = &clause == clauses_.data() ? selector.candidates(clause.subject, {})
                                          : selector.candidates_under(clause.subject, selected);
    std::erase_if(selected, [&](Event event) { return !is_selected(clause, event, selector); });
  }
  util::sort_by(selected, [](Event event) { return std::pair(event.start(), -event.duration()); });
  return selected;
}

model::ListedEvent EventLister::list(Event event) {
  const auto name_or_none = [](Event other) { return std::string(other ? other.name() : ""); };
  return {.kind = std::string(backend::kind_names.at(static_cast<std::size_t>(event.kind()))),
          .name = std::string(event.name()),
          .category = std::string(event.label().category),
          .kernel_class = std::string(is_work(event.kind()) ? name_of(classes_.of(event)) : ""),
          .op = name_or_none(event.op()),
          .launch = name_or_none(is_host_slice(event.kind()) ? Event() : event.parent()),
          .pid = std::string(event.row().pid),
          .tid = std::string(event.row().tid),
          .start = event.start(),
          .duration = event.duration(),
          .place = event.place(),
          .args = listed_args(trace_, event)};
}

}  // namespace tracevet::check
