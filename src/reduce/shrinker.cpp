#include "reduce/shrinker.hpp"

#include "reduce/minimise.hpp"
#include "reduce/packets.hpp"
#include "reduce/transcript.hpp"
#include "trace/repair.hpp"
#include "util/text.hpp"

namespace tracevet::reduce {
namespace {

/// About two seconds' worth.
constexpr std::uint64_t effort_for_a_search = 200 << 20;

std::string noun_for(Event event, trace::KernelClasses& classes) {
  using trace::Kind;
  if (event.kind() == Kind::metadata) return event.name() == "thread_name" ? "thread" : "process";
  if (event.kind() == Kind::python) return "frame";
  if (event.kind() == Kind::other) return "event";
  if (event.kind() == Kind::kernel && classes.of(event) != backend::KernelClass::other)
    return fmt::format("{}_kernel", name_of(classes.of(event)));
  return util::replace_all(backend::kind_names.at(static_cast<std::size_t>(event.kind())), "-",
                           "_");
}

/// Each ends with a comma, or is as long as a line.
std::vector<std::string_view> pieces_of(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, std::min(text.substr(0, longest).find(','), longest) + 1));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

}  // namespace

Shrinker::Shrinker(const Job& job, Oracle& oracle)
    : job_(job),
      oracle_(oracle),
      classes_(job.trace),
      neighbours_(healthy_neighbours(job.trace, job.core, oracle)) {}

std::optional<Draft> Shrinker::search(std::size_t reach) {
  const std::vector<Event> near = events_near(reach);
  read_text_of(near, reach);

  std::vector<Extra> extras;
  const bool is_core_enough = oracle_.start_from(draft_with(extras)) &&
                              oracle_.verdict().errors.empty() &&
                              oracle_.verdict().warnings.empty();
  most_effort_ = oracle_.effort() + effort_for_a_search;
  if (!is_core_enough) {
    for (std::size_t key = 0; key < excerpt_.header.size(); ++key) extras.push_back({.key = key});
    for (const Event event : near) extras.push_back({.event = event});
    const std::uint64_t before = oracle_.effort();
    if (!oracle_.start_from(draft_with(extras))) return std::nullopt;
    // Halving a large draft down to a few events costs as much as checking it a few times.
    most_effort_ += 6 * (oracle_.effort() - before);
    extras = minimise(
        extras, [&](const auto& fewer) { return oracle_.accepts(draft_with(fewer)); },
        [&] { return is_spent(); });
  }
  add_healthy_neighbour(extras);
  Draft draft = draft_with(extras);
  if (draft.broken) trim_broken_text(draft);
  return draft;
}

std::vector<Event> Shrinker::events_near(std::size_t reach) const {
  const Event anchor = job_.core.anchor;
  auto near = nearest(job_.trace, anchor ? anchor.start() : 0, reach, [&](Event event) {
    const bool is_namesake = anchor && event.label_id() == anchor.label_id();
    return (std::uint64_t{event.row_id()} << 32U) | (static_cast<unsigned>(event.kind()) << 16U) |
           (static_cast<unsigned>(event.role()) << 1U) | (is_namesake ? 1U : 0U);
  });
  // With thousands of rows, that would be the whole trace at once.
  constexpr std::size_t most_sorts = 256;
  if (near.size() > most_sorts * reach)
    near.erase(near.begin(), near.end() - static_cast<std::ptrdiff_t>(most_sorts * reach));
  return near;
}

void Shrinker::read_text_of(std::vector<Event> events, std::size_t reach) {
  events.insert(events.end(), job_.core.events.begin(), job_.core.events.end());
  for (const Event neighbour : neighbours_) job_.relatives.explain(neighbour, events);
  const std::vector<EventId> ids = job_.relatives.closure(events);
  if (job_.trace.format() == trace::Format::json) {
    excerpt_ = job_.original.excerpt(job_.trace, ids, job_.limits, job_.core.spot);
  } else {
    excerpt_ = transcribe(job_.trace, ids);
    constexpr std::size_t packets_per_event = 16;
    if (const auto spot = job_.core.spot)
      excerpt_.broken =
          packets_up_to(job_.original.open(), job_.limits, *spot, packets_per_event * reach);
  }
  // The rules excuse what is missing from a damaged file, and must do so in a mended one.
  if (job_.trace.has_lost_events() && !job_.trace.header().has(trace::loss_key))
    excerpt_.header.push_back({std::string(trace::loss_key), R"("the original was damaged")"});
}

bool Shrinker::is_always_kept(const Member& key) const {
  return job_.known.is_setting(key.key) ||
         (job_.names == Names::kept && (key.key == "host_name" || key.key == "traceName"));
}

Draft Shrinker::draft_with(const std::vector<Extra>& extras) {
  std::vector<Event> events = job_.core.events;
  std::vector<bool> is_wanted(excerpt_.header.size());
  for (const auto& [event, key] : extras) {
    if (event) {
      events.push_back(event);
    } else {
      is_wanted[key] = true;
    }
  }

  Draft draft{.form = job_.form, .broken = excerpt_.broken};
  for (std::size_t key = 0; key < is_wanted.size(); ++key) {
    if (is_wanted[key] || is_always_kept(excerpt_.header[key]))
      draft.header.push_back(excerpt_.header[key]);
  }
  for (const EventId id : job_.relatives.closure(events)) {
    const Event event = job_.trace[id];
    if (const auto json = excerpt_.events.find(id); json != excerpt_.events.end())
      draft.events.push_back({event.place().offset, json->second, noun_for(event, classes_)});
  }
  return draft;
}

void Shrinker::add_healthy_neighbour(std::vector<Extra>& extras) {
  const auto share = [&] { return oracle_.verdict().finding->count; };
  const std::uint64_t at_fault = share();
  const std::size_t needed = extras.size();
  for (const Event neighbour : neighbours_) {
    std::vector<Event> events;
    job_.relatives.explain(neighbour, events);
    for (const Event event : events) extras.push_back({.event = event});
    if (oracle_.accepts(draft_with(extras)) && share() == at_fault) return;
    extras.resize(needed);
  }
  oracle_.start_from(draft_with(extras));
}

void Shrinker::trim_broken_text(Draft& draft) {
  BrokenText& broken = *draft.broken;
  const std::string whole = broken.text;
  const auto first = std::ranges::find(draft.events, broken.origin, &DraftEvent::origin);
  // An event of the usual size stays whole.
  constexpr std::size_t usual_event = 1000;
  const bool has_event = first != draft.events.end() && first->json.size() < usual_event;
  const std::size_t event_size = has_event ? first->json.size() : 0;
  const auto must_stay = [&](std::string_view piece) {
    const auto start = static_cast<std::size_t>(piece.data() - whole.data());
    return start < event_size || (start <= broken.spot && broken.spot <= start + piece.size());
  };
  const std::vector<std::string_view> all =
      broken.part == BrokenText::Part::packets ? split_packets(whole) : pieces_of(whole);
  const auto staying = std::ranges::count_if(all, must_stay);
  const auto keep = [&](const std::vector<std::string_view>& pieces) {
    broken.text.clear();
    for (const std::string_view piece : pieces) broken.text += piece;
  };
  const auto suffices = [&](const std::vector<std::string_view>& fewer) {
    keep(fewer);
    return std::ranges::count_if(fewer, must_stay) == staying && oracle_.accepts(draft);
  };
  keep(minimise(all, suffices, [&] { return is_spent(); }));
}

}  // namespace tracevet::reduce
