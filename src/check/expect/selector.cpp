#include "check/expect/selector.hpp"

#include "check/recording.hpp"
#include "trace/args.hpp"
#include "trace/json/syntax.hpp"
#include "util/sort.hpp"

namespace tracevet::check {
namespace {

bool is_of(Subject subject, Event event) {
  const Kind kind = event.kind();
  switch (subject) {
    case Subject::op: return kind == Kind::op;
    case Subject::annotation: return kind == Kind::annotation;
    case Subject::python: return kind == Kind::python;
    case Subject::call: return is_call(kind);
    case Subject::launch: return is_call(kind) && is_launch(event.role());
    case Subject::graph_launch: return is_call(kind) && event.role() == Role::graph_launch;
    case Subject::kernel: return kind == Kind::kernel;
    case Subject::copy: return kind == Kind::copy;
    case Subject::memset: return kind == Kind::memset;
    case Subject::work: return is_work(kind);
    case Subject::wait: return kind == Kind::device_wait;
    case Subject::device_annotation: return kind == Kind::device_annotation;
    case Subject::counter: return kind == Kind::counter;
    case Subject::memory: return kind == Kind::memory;
    case Subject::gradient_flow: return kind == Kind::gradient_flow;
    default: return is_activity(kind) && kind != Kind::launch_flow && kind != Kind::gradient_flow;
  }
}

bool has_flow(Event event) {
  const auto finishes = [](Event work) { return bool{work.flow()}; };
  if (is_work(event.kind())) return finishes(event) && event.parent() && event.parent().flow();
  return event.has_work() && event.flow() && std::ranges::all_of(event.work(), finishes);
}

Event launch_of(Event event) {
  if (is_call(event.kind())) return event;
  return is_host_slice(event.kind()) ? Event() : event.parent();
}

/// These two args have columns of their own.
std::optional<std::string> id_named(std::string_view key, Event event) {
  if (key == "correlation" && event.has(trace::Field::correlation))
    return std::to_string(event.correlation());
  if (key == "External id" && event.has(trace::Field::external_id))
    return std::to_string(event.external_id());
  return std::nullopt;
}

std::string without_spaces(std::string text) {
  std::erase_if(text, trace::is_space);
  return text;
}

}  // namespace

std::vector<Event> Selector::candidates(Subject subject, Event scope) {
  std::vector<Event> found;
  if (scope) {
    add_descendants(scope, found);
    std::erase_if(found, [&](Event event) { return !is_of(subject, event); });
    return found;
  }
  for (trace::EventId id = 0; id < trace_.size(); ++id) {
    if (is_of(subject, trace_[id])) found.push_back(trace_[id]);
  }
  return found;
}

std::vector<Event> Selector::candidates_under(Subject subject, std::vector<Event> scopes) {
  const std::vector<bool> is_marked = mark_descendants(std::move(scopes));
  std::vector<Event> found = candidates(subject, {});
  std::erase_if(found, [&](Event event) { return !is_marked[event.id()]; });
  return found;
}

std::vector<Event> Selector::selected(const Clause& clause, Event scope) {
  std::vector<Event> found = candidates(clause.subject, scope);
  std::erase_if(found, [&](Event event) { return failed_filter(clause, event) != nullptr; });
  return found;
}

void Selector::add_effects(Event call, std::vector<Event>& found) const {
  for (const Event work : call.work()) found.push_back(work);
  if (!is_call(call.kind()) || trace_.of(Kind::device_wait).empty() || call.correlation() == 0)
    return;
  for (const Event wait : trace_.waits_with(call.correlation())) {
    if (wait.parent() == call) found.push_back(wait);
  }
}

void Selector::add_descendants(Event scope, std::vector<Event>& found) {
  add_effects(scope, found);
  for (const Events events : events_on(scope.row_id())) {
    for (const Event event : events.between(&Event::start, scope.start(), scope.end())) {
      if (!encloses(scope, event)) continue;
      found.push_back(event);
      add_effects(event, found);
    }
  }
}

std::vector<bool> Selector::mark_descendants(std::vector<Event> scopes) {
  util::sort_by(scopes, [&](Event scope) {
    return std::tuple(scope.row_id(), scope.start(), -scope.duration(), position_of(scope));
  });
  std::vector<bool> is_marked(trace_.size());
  std::vector<Event> found;
  Event outer;
  for (const Event scope : scopes) {
    found.clear();
    // What is under an inner scope is under the outer one too, but for the outer one itself.
    if (outer && outer.row_id() == scope.row_id() && is_marked[scope.id()] &&
        encloses(outer, scope) && scope.end() <= outer.end()) {
      if (outer.kind() == Kind::python && encloses(scope, outer)) found.push_back(outer);
    } else {
      add_descendants(outer = scope, found);
    }
    for (const Event event : found) is_marked[event.id()] = true;
  }
  return is_marked;
}

std::array<Events, 3> Selector::events_on(std::uint32_t row) {
  if (loose_events_.empty()) {
    loose_events_.resize(trace_.rows().size());
    for (const Kind kind : {Kind::python, Kind::memory, Kind::counter, Kind::gradient_flow}) {
      for (const Event event : trace_.of(kind)) loose_events_[event.row_id()].push_back(event.id());
    }
    for (auto& ids : loose_events_) util::sort_by(ids, [&](auto id) { return trace_[id].start(); });
  }
  return {trace_.host_slices(row), trace_.device_work(row), Events(trace_, loose_events_[row])};
}

bool Selector::encloses(Event scope, Event event) {
  // With whole microseconds, the next slice can start where this one ends.
  const bool starts_within =
      event.start() >= scope.start() &&
      (event.start() < scope.end() || (event.start() == scope.end() && event.duration() <= 0));
  return event != scope && starts_within && contains(scope, event, trace_.resolution()) &&
         !is_around(event, scope);
}

bool Selector::is_around(Event outer, Event event) {
  return outer.start() == event.start() &&
         (outer.kind() == Kind::op || outer.kind() == Kind::annotation) &&
         position_of(outer) < position_of(event);
}

std::uint32_t Selector::position_of(Event event) {
  if (positions_.empty()) {
    positions_.resize(trace_.size());
    for (std::size_t row = 0; row < trace_.rows().size(); ++row) {
      std::uint32_t position = 0;
      for (const Event slice : trace_.host_slices(row)) positions_[slice.id()] = position++;
    }
  }
  return positions_[event.id()];
}

bool Selector::has_name(const Term& filter, Event event) {
  std::optional<bool>& holds =
      names_.try_emplace(&filter, trace_.labels().size()).first->second[event.label_id()];
  if (!holds.has_value()) holds = filter.holds_for_text(event.name());
  return *holds;
}

bool Selector::passes(const Term& filter, Event event) {
  if (filter.property == Property::name) return has_name(filter, event);
  if (filter.property == Property::op || filter.property == Property::launch) {
    const Event cause = filter.property == Property::op ? event.op() : launch_of(event);
    // So `op!=*` selects what no operator led to.
    return cause ? has_name(filter, cause) : filter.relation == Relation::differs;
  }
  if (filter.property == Property::under)
    return is_under(filter, event) != (filter.relation == Relation::differs);
  if (filter.property == Property::arg) return has_arg(filter, event);
  const auto value = value_of(filter, event);
  return value && filter.holds_for_text(*value);
}

const Term* Selector::failed_filter(const Clause& clause, Event event) {
  const auto failed = std::ranges::find_if(
      clause.filters, [&](const Term& filter) { return !passes(filter, event); });
  return failed == clause.filters.end() ? nullptr : &*failed;
}

std::optional<std::string> Selector::value_of(const Term& filter, Event event) {
  using Value = std::optional<std::string>;
  const auto name_if_any = [](Event other) { return other ? Value(other.name()) : std::nullopt; };
  switch (filter.property) {
    case Property::name: return name_if_any(event);
    case Property::category: return std::string(event.label().category);
    case Property::kernel_class:
      return is_work(event.kind()) ? Value(name_of(classes_.of(event))) : std::nullopt;
    case Property::op: return name_if_any(event.op());
    case Property::launch: return name_if_any(launch_of(event));
    case Property::flow: return has_flow(event) ? "yes" : "no";
    case Property::pid: return std::string(event.row().pid);
    case Property::tid: return std::string(event.row().tid);
    case Property::stream:
      if (const trace::ArgValue stream = event.arg(trace_.key("stream"))) return stream.text();
      return is_work(event.kind()) ? Value(event.row().tid) : std::nullopt;
    case Property::arg: return first_arg(filter, event);
    default: return std::nullopt;
  }
}

bool Selector::is_under(const Term& filter, Event event) {
  const auto [entry, is_new] = under_.try_emplace(&filter);
  if (is_new) {
    std::vector<Event> scopes;
    for (const Kind kind : {Kind::annotation, Kind::op, Kind::python}) {
      std::ranges::copy_if(trace_.of(kind), std::back_inserter(scopes), [&](Event scope) {
        return has_name(filter, scope) != (filter.relation == Relation::differs);
      });
    }
    entry->second = mark_descendants(std::move(scopes));
  }
  return entry->second[event.id()];
}

bool Selector::has_key(const Term& filter, const trace::Arg& arg) {
  const auto [entry, is_new] = arg_keys_.try_emplace(&filter);
  if (is_new) entry->second = trace_.keys_matching(filter.arg_key);
  return std::ranges::binary_search(entry->second, trace::ArgKey{arg.key});
}

std::optional<std::string> Selector::first_arg(const Term& filter, Event event) {
  if (auto id = id_named(filter.arg_key, event)) return id;
  for (const trace::Arg& arg : args_of(trace_, event)) {
    if (has_key(filter, arg)) return trace::value_of(trace_, arg).text();
  }
  return std::nullopt;
}

bool Selector::has_arg(const Term& filter, Event event) {
  if (const auto id = id_named(filter.arg_key, event)) return filter.holds_for_text(*id);
  return std::ranges::any_of(args_of(trace_, event), [&](const trace::Arg& arg) {
    if (!has_key(filter, arg)) return false;
    const std::string value = trace::value_of(trace_, arg).text();
    if (arg.type != trace::JsonType::array) return filter.holds_for_text(value);
    Term compact = filter;
    compact.value = without_spaces(filter.value);
    return compact.holds_for_text(without_spaces(value));
  });
}

}  // namespace tracevet::check
