#include <algorithm>
#include <map>

#include "check/rule.hpp"

namespace tracevet::check::rules::events_known {
namespace {

constexpr std::string_view explanation = R"(
Rules judge the events that the back end's profile gives a kind. A trace from an unknown exporter could
pass them all by showing them nothing, so this warns when a twentieth of the slices and instants are of
no known kind, and names the rules that were left with nothing to judge. A profile's `events` can
teach tracevet the categories; see docs/extending.md.

It also warns if the profile takes most kernels' calls for no launch, since lost kernels would then go
unseen. A profile's `calls` names the launches.

A format that can never hold what most rules need gets a note.
)";

constexpr Code unknown_kind{
    "unknown-kind", warning, "a real share of the events is of no known kind",
    "{share:event} were of no known kind{rules?, and these rules had nothing to judge: }",
    "only their syntax, names and times were checked, and `kernels` and expectations leave them "
    "out"};
constexpr Code unknown_launch{
    "unknown-launch", warning, "the profile does not know the calls that launch kernels",
    "{count:kernel} came from calls that the profile does not list in `calls.kernel_launch`",
    "a lost kernel or flow of such a call is not found"};
constexpr Code limited_format{"limited-format", note, "the format holds less than Kineto's",
                              "{caveat}", "rules about what it lacks do not apply"};

/// Flows, counters and metadata only decorate what these show.
bool is_shown(char phase) {
  return phase != 0 && phase != 'M' && phase != 'C' && phase != 's' && phase != 't' &&
         phase != 'f' && phase != 'E' && phase != 'e';
}

std::string idle_rules(std::span<const model::Coverage> others) {
  std::vector<std::string> idle;
  for (const auto& [id, checked] : others) {
    const auto rule = std::ranges::find(all_rules(), id, &Rule::id);
    if (checked == 0 && rule->check != nullptr) idle.push_back(id);
  }
  return util::join(idle, ", ");
}

/// One event for each of the largest categories.
std::vector<model::Example> examples_of(const std::vector<Event>& unknown) {
  std::map<std::string_view, std::pair<std::size_t, Event>> categories;
  for (const Event event : unknown) {
    auto& [count, first] = categories[event.label().category];
    if (count++ == 0 ||
        std::pair(event.start(), event.name()) < std::pair(first.start(), first.name()))
      first = event;
  }
  std::multimap<std::size_t, Event, std::greater<>> largest;
  for (const auto& [name, category] : categories) largest.insert(category);
  std::vector<model::Example> examples;
  for (const auto& [count, first] : largest) {
    examples.push_back({fmt::format("{} in \"{}\", such as {}{}", util::with_commas(count),
                                    util::shorten(first.label().category, 72), describe(first),
                                    whereabouts(first)),
                        first.place()});
  }
  return examples;
}

void check_launches(const Trace& trace, Audit& audit) {
  const auto is_unknown = [](Event kernel) {
    const Event call = kernel.parent();
    return call && is_call(call.kind()) && call.role() == Role::none && call.name() != "INVALID";
  };
  const auto count = std::ranges::count_if(trace.of(Kind::kernel), is_unknown);
  constexpr std::ptrdiff_t few = 10;  // Those may be all the kernels of one new call.
  if (count < few || 2 * count <= std::ssize(trace.of(Kind::kernel))) return;
  for (const Event kernel : trace.of(Kind::kernel)) {
    if (is_unknown(kernel)) audit.flag(unknown_launch, kernel.parent());
  }
}

void review(const Trace& trace, std::span<const model::Coverage> others, Audit& audit) {
  const std::string& caveat = trace.profile().caveat;
  audit.report(limited_format, caveat.empty() ? 0 : 1, {{"caveat", caveat}});

  check_launches(trace, audit);

  audit.add_checked(
      trace.count_events([](const trace::Signature& one) { return is_shown(one.phase); }));
  std::vector<Event> unknown;
  for (const Event event : trace.of(Kind::other)) {
    // A known category in an unknown phase, such as B and E, is not read either.
    const bool is_known = event.label().is_known && event.label().kind == Kind::other;
    if (is_shown(event.phase()) && !is_known) unknown.push_back(event);
  }
  // A few marks that a tool or a user added are no share of a small trace.
  constexpr std::size_t few = 10;
  const std::size_t one_in = unknown.size() < few ? 3 : 20;
  if (one_in * unknown.size() >= audit.checked())
    audit.report(unknown_kind, unknown.size(), {{"rules", idle_rules(others)}},
                 examples_of(unknown));
}

}  // namespace

Rule rule() {
  return {.id = "events-known",
          .summary = "The events are of kinds that the other rules can judge.",
          .explanation = explanation,
          .codes = {unknown_kind, unknown_launch, limited_format},
          .review = review};
}

}  // namespace tracevet::check::rules::events_known
