#include "check/expect/selector.hpp"

#include "check/recording.hpp"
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

/// Slices that coincide contain each other, but only one is the outer.
bool is_around(Event outer, Event event) {
  for (event = event.parent(); event && contains(outer, event, 0); event = event.parent()) {
    if (event == outer) return true;
  }
  return false;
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

void Selector::add_descendants(Event scope, std::vector<Event>& found) {
  const auto add_effects = [&](Event call) {
    for (const Event work : call.work()) found.push_back(work);
    if (!is_call(call.kind())) return;
    for (const Event wait : trace_.waits_with(call.correlation())) {
      if (wait.parent() == call) found.push_back(wait);
    }
  };
  add_effects(scope);
  const std::uint32_t row = scope.row_id();
  for (const Events events :
       {trace_.host_slices(row), trace_.device_work(row), loose_events(row)}) {
    for (const Event event : events.between(&Event::start, scope.start(), scope.end())) {
      if (event == scope || !contains(scope, event, trace_.resolution()) || is_around(event, scope))
        continue;
      // With whole microseconds, the next slice can start where this one ends.
      if (event.start() == scope.end() && event.duration() > 0) continue;
      found.push_back(event);
      add_effects(event);
    }
  }
}

Events Selector::loose_events(std::uint32_t row) {
  if (loose_events_.empty()) {
    loose_events_.resize(trace_.rows().size());
    for (const Kind kind : {Kind::python, Kind::memory, Kind::counter, Kind::gradient_flow}) {
      for (const Event event : trace_.of(kind)) loose_events_[event.row_id()].push_back(event.id());
    }
    for (auto& ids : loose_events_) util::sort_by(ids, [&](auto id) { return trace_[id].start(); });
  }
  return {trace_, loose_events_[row]};
}

bool Selector::passes(const Term& filter, Event event) {
  if (filter.property == Property::name) return filter.holds_for_text(event.name());
  if (filter.property == Property::under)
    return is_under(filter, event) != (filter.relation == Relation::differs);
  if (filter.property == Property::arg) return has_arg(filter, event);
  if (const auto value = value_of(filter, event)) return filter.holds_for_text(*value);
  // So `op!=*` selects what no operator led to.
  return filter.relation == Relation::differs &&
         (filter.property == Property::op || filter.property == Property::launch);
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
  const auto [entry, is_new] = under_.try_emplace(&filter, trace_.size());
  std::vector<bool>& marked = entry->second;
  if (!is_new) return marked[event.id()];

  std::vector<Event> found;
  for (const Kind kind : {Kind::annotation, Kind::op, Kind::python}) {
    for (const Event scope : trace_.of(kind)) {
      const bool is_named =
          filter.holds_for_text(scope.name()) != (filter.relation == Relation::differs);
      if (!is_named || marked[scope.id()]) continue;
      found.clear();
      add_descendants(scope, found);
      for (const Event inner : found) marked[inner.id()] = true;
    }
  }
  return marked[event.id()];
}

const std::vector<trace::ArgKey>& Selector::keys_of(const Term& filter) {
  const auto [entry, is_new] = arg_keys_.try_emplace(&filter);
  if (is_new) entry->second = trace_.keys_matching(filter.arg_key);
  return entry->second;
}

std::optional<std::string> Selector::first_arg(const Term& filter, Event event) {
  if (auto id = id_named(filter.arg_key, event)) return id;
  for (const trace::ArgKey key : keys_of(filter)) {
    if (const trace::ArgValue value = event.arg(key)) return value.text();
  }
  return std::nullopt;
}

bool Selector::has_arg(const Term& filter, Event event) {
  if (const auto id = id_named(filter.arg_key, event)) return filter.holds_for_text(*id);
  return std::ranges::any_of(keys_of(filter), [&](trace::ArgKey key) {
    const trace::ArgValue value = event.arg(key);
    if (!value.is(trace::JsonType::array)) return value && filter.holds_for_text(value.text());
    Term compact = filter;
    compact.value = without_spaces(filter.value);
    return compact.holds_for_text(without_spaces(value.text()));
  });
}

}  // namespace tracevet::check
