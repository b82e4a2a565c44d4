#include <algorithm>
#include <map>
#include <set>

#include "check/rule.hpp"

namespace tracevet::check::rules::event_fields {
namespace {

constexpr std::string_view explanation = R"(
A tracer writes the same args for the same sort of event. If two thirds of similar events have an
arg, one that lacks it took another path through the profiler. The back end's profile lists the args
that are optional. These events count as similar:

- ATen operators, calls and waits of one name;
- work of one kind that came from one sort of call;
- all Python frames, and all allocations.

Collective kernels and the nodes of graphs differ among themselves, and are left out.
)";

constexpr Code lacks_arg{"lacks-arg", warning, "an event lacks an arg that similar events have",
                         "{share:event} had no \"{arg}\", though similar ones do",
                         "analysers that read it skip these events or fail; times are unaffected"};
constexpr Code lacks_category{"lacks-category", warning,
                              "a slice has no `cat`, though its namesakes do",
                              "{count:slice} had no category, though others of the same name do",
                              "analysers leave them out of totals, as do the other rules"};

/// Events that should have the same args.
class Likeness {
 public:
  explicit Likeness(const Trace& trace) : labels_(trace.labels().size()) {
    for (const trace::Label& label : trace.labels())
      is_aten_.push_back(label.name.starts_with("aten::") ? 1 : 0);
  }

  std::size_t groups() const { return labels_ + (backend::kind_names.size() * roles); }

  /// Empty for an event that has no like. Only work needs the role of its `launch`.
  std::optional<std::size_t> group_of(const trace::Signature& event, Role launch) const {
    const Kind kind = event.kind;
    if (kind == Kind::op)
      return is_aten_[event.label] != 0 ? std::optional(event.label) : std::nullopt;
    if (is_call(kind) || kind == Kind::device_wait) return event.label;
    const std::size_t first = labels_ + (static_cast<std::size_t>(kind) * roles);
    if (kind == Kind::python || kind == Kind::memory) return first;
    if (!is_work(kind) || kind == Kind::graph_node || launch == Role::none ||
        launch == Role::graph_launch)
      return std::nullopt;
    return first + static_cast<std::size_t>(launch);
  }

 private:
  static constexpr std::size_t roles = backend::role_names.size();
  std::size_t labels_;
  std::vector<std::uint8_t> is_aten_;
};

struct Variant {
  std::uint32_t key_list;
  std::size_t count = 0;
  std::string_view lacks;
};

using Group = std::vector<Variant>;
constexpr std::size_t most_variants = 32;  ///< Beyond this the events are not alike at all.

/// Returns whether any variant lacks a key.
bool find_gaps(const Trace& trace, Group& group) {
  if (group.size() < 2 || group.size() > most_variants) return false;
  std::map<std::string_view, std::size_t> holders;
  std::vector<std::pair<Variant*, std::set<std::string_view>>> compared;
  std::size_t all = 0;
  for (Variant& variant : group) {
    const std::vector<std::string_view> listed = trace.keys_in(variant.key_list);
    std::set keys(listed.begin(), listed.end());
    if (keys.contains("Collective name")) continue;
    for (const std::string_view key : keys) holders[key] += variant.count;
    all += variant.count;
    compared.emplace_back(&variant, std::move(keys));
  }
  bool has_gap = false;
  for (const auto& [key, count] : holders) {
    if (count == all || 3 * count < 2 * all ||
        util::any_matches(trace.profile().args.optional, key))
      continue;
    for (auto& [variant, keys] : compared) {
      if (variant->lacks.empty() && !keys.contains(key)) variant->lacks = key;
    }
    has_gap = true;
  }
  return has_gap;
}

void check_categories(const Trace& trace, Audit& audit) {
  std::set<std::string_view> names;
  for (const Event event : trace.of(Kind::other)) {
    if (event.phase() != 'X' || event.has(trace::Field::category) || event.label().is_known)
      continue;
    if (names.empty()) {
      for (const trace::Label& label : trace.labels())
        names.insert(label.kind == Kind::other ? "" : label.name);
    }
    if (!event.name().empty() && names.contains(event.name())) audit.flag(lacks_category, event);
  }
}

Role role_of_launch(Event event) {
  const Event launch = is_work(event.kind()) ? event.parent() : Event();
  return launch ? launch.role() : Role::none;
}

/// Null if the event has no like.
Variant* variant_of(std::vector<Group>& groups, std::optional<std::size_t> index,
                    const trace::Signature& event) {
  if (!index || groups[*index].size() > most_variants) return nullptr;
  Group& group = groups[*index];
  const auto variant = std::ranges::find(group, event.key_list, &Variant::key_list);
  return variant == group.end() ? &group.emplace_back(Variant{event.key_list}) : &*variant;
}

std::vector<Group> count_variants(const Trace& trace, const Likeness& likeness) {
  std::vector<Group> groups(likeness.groups());
  const trace::Columns& columns = trace.contents().columns;
  for (std::size_t index = 0; const trace::Signature& signature : columns.signatures) {
    const std::size_t count = columns.signature_counts[index++];
    if (Variant* variant =
            count > 0 ? variant_of(groups, likeness.group_of(signature, Role::none), signature)
                      : nullptr)
      variant->count += count;
  }
  for (const Kind kind : {Kind::kernel, Kind::copy, Kind::memset}) {
    for (const Event work : trace.of(kind)) {
      if (Variant* variant = variant_of(
              groups, likeness.group_of(work.signature(), role_of_launch(work)), work.signature()))
        ++variant->count;
    }
  }
  return groups;
}

void check(const Trace& trace, Audit& audit) {
  check_categories(trace, audit);
  const Likeness likeness(trace);
  std::vector<Group> groups = count_variants(trace, likeness);
  bool has_gap = false;
  for (Group& group : groups) {
    if (group.size() > most_variants) continue;
    for (const Variant& variant : group) audit.add_checked(variant.count);
    has_gap |= find_gaps(trace, group);
  }
  if (!has_gap) return;
  std::map<std::string_view, Violations> lacking;
  for (trace::EventId id = 0; id < trace.size(); ++id) {
    const Event event = trace[id];
    const Variant* variant = variant_of(
        groups, likeness.group_of(event.signature(), role_of_launch(event)), event.signature());
    if (variant != nullptr && !variant->lacks.empty()) lacking[variant->lacks].push_back({event});
  }
  for (const auto& [arg, events] : lacking)
    audit.report(lacks_arg, events, {{"arg", util::shorten(arg, 72)}});
}

}  // namespace

Rule rule() {
  return {.id = "event-fields",
          .summary = "An event has the fields that similar events have.",
          .explanation = explanation,
          .codes = {lacks_arg, lacks_category},
          .aspects = about_fields,
          .check = check};
}

}  // namespace tracevet::check::rules::event_fields
