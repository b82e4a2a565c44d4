#include "ci/plan/event.hpp"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "integrate/environment.hpp"
#include "util/file.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using integrate::variable;
using Kind = Event::Kind;

constexpr std::string_view branch_prefix = "refs/heads/";
constexpr std::string_view tag_prefix = "refs/tags/";

struct KnownEvent {
  std::string_view name;
  Kind kind;
};

constexpr std::array known_events{
    KnownEvent{"pull_request", Kind::pull_request},
    KnownEvent{"push", Kind::push},
    KnownEvent{"merge_group", Kind::merge_queue},
    KnownEvent{"workflow_dispatch", Kind::manual},
    KnownEvent{"schedule", Kind::schedule},
    KnownEvent{"pull_request_target", Kind::pull_request},
};

std::string first_of(std::initializer_list<std::string> choices) {
  const auto* found = std::ranges::find(choices, false, &std::string::empty);
  return found == choices.end() ? "" : *found;
}

/// The event's JSON. What is absent, or of another type, reads as empty.
class Payload {
 public:
  explicit Payload(const std::string& path) {
    if (path.empty()) return;
    constexpr bool throws = false;
    json_ = nlohmann::json::parse(util::read_file(path), nullptr, throws);
    if (!json_.is_object()) {
      throw util::Error(
          "GITHUB_EVENT_PATH names {}, which is no JSON object; name an event's payload",
          util::quote(path));
    }
  }

  const nlohmann::json* find(const char* pointer) const {
    const nlohmann::json::json_pointer place(pointer);
    return json_.contains(place) ? &json_.at(place) : nullptr;
  }

  std::string text(const char* pointer) const {
    const nlohmann::json* value = find(pointer);
    return value != nullptr && value->is_string() ? value->get<std::string>() : "";
  }

  bool flag(const char* pointer) const {
    const nlohmann::json* value = find(pointer);
    return value != nullptr && *value == true;
  }

 private:
  nlohmann::json json_;
};

void set_ref(Event& event, std::string ref) {
  if (event.kind == Kind::push && ref.starts_with(tag_prefix)) event.kind = Kind::tag;
  for (const std::string_view prefix : {branch_prefix, tag_prefix}) {
    if (!ref.starts_with(prefix)) continue;
    ref.erase(0, prefix.size());
    break;
  }
  event.ref = std::move(ref);
}

/// A repository that is itself a fork has pull requests of its own, so the names decide.
bool comes_from_fork(const Payload& payload) {
  const nlohmann::json* repository = payload.find("/pull_request/head/repo");
  if (repository != nullptr && repository->is_null()) return true;  // It has been deleted.
  const std::string from = payload.text("/pull_request/head/repo/full_name");
  const std::string into =
      first_of({payload.text("/pull_request/base/repo/full_name"),
                payload.text("/repository/full_name"), variable("GITHUB_REPOSITORY")});
  if (from.empty() || into.empty()) return payload.flag("/pull_request/head/repo/fork");
  return util::lower_case(from) != util::lower_case(into);
}

/// Secrets go by who caused the event, so a maintainer's push to Dependabot's branch has them.
/// Only for pull_request_target does the author count.
bool comes_from_dependabot(const Event& event, const Payload& payload) {
  if (event.kind != Kind::pull_request && event.kind != Kind::push) return false;
  const std::string author = payload.text("/pull_request/user/login");
  const std::string actor =
      first_of({payload.text("/sender/login"), variable("GITHUB_ACTOR"), author});
  return (event.name == "pull_request_target" ? author : actor) == "dependabot[bot]";
}

void read_github(Event& event) {
  const Payload payload(variable("GITHUB_EVENT_PATH"));
  event.is_from_dependabot = comes_from_dependabot(event, payload);
  if (event.kind == Kind::pull_request) {
    event.ref = first_of({payload.text("/pull_request/base/ref"), variable("GITHUB_BASE_REF")});
    event.base = first_of(
        {payload.text("/pull_request/base/sha"), event.ref.empty() ? "" : "origin/" + event.ref});
    event.head = payload.text("/pull_request/head/sha");
    event.is_fork = comes_from_fork(payload);
  } else if (event.kind == Kind::merge_queue) {
    set_ref(event, payload.text("/merge_group/base_ref"));
    event.base = payload.text("/merge_group/base_sha");
    event.head = payload.text("/merge_group/head_sha");
  } else if (event.kind == Kind::push) {
    set_ref(event, first_of({payload.text("/ref"), variable("GITHUB_REF")}));
    event.base = payload.text("/before");
    event.head = payload.text("/after");
    event.is_forced = payload.flag("/forced");
    event.is_deletion =
        payload.flag("/deleted") ||
        (!event.head.empty() && event.head.find_first_not_of('0') == std::string::npos);
  }
  event.cron = payload.text("/schedule");
  event.head = first_of({event.head, variable("GITHUB_SHA"), "HEAD"});
}

void apply_flags(Event& event, const EventFlags& flags) {
  if (!flags.tag.empty() && (!flags.branch.empty() || event.name != "push"))
    throw util::Error("--tag is for a push, in place of --branch; leave one option out");
  if (flags.fork && event.kind != Kind::pull_request)
    throw util::Error("--fork is for a pull request; leave it out, or use --event pull_request");
  if (flags.dependabot && event.kind != Kind::pull_request && event.kind != Kind::push)
    throw util::Error("--dependabot is for a pull request or a push; leave it out");
  if (!flags.branch.empty() || !flags.tag.empty()) {
    if (event.name == "push") event.kind = flags.tag.empty() ? Kind::push : Kind::tag;
    set_ref(event, flags.branch + flags.tag);
  }
  event.base = first_of({flags.base, event.base});
  event.head = first_of({flags.head, event.head});
  event.is_fork = event.is_fork || flags.fork;
  event.is_from_dependabot = event.is_from_dependabot || flags.dependabot;
}

}  // namespace

bool Event::has_diff() const {
  return !is_deletion &&
         (kind == Kind::pull_request || kind == Kind::merge_queue || kind == Kind::push);
}

std::string Event::describe() const {
  const auto with_ref = [&](std::string_view what, std::string_view link) {
    return ref.empty() ? std::string(what) : fmt::format("{} {} {}", what, link, util::quote(ref));
  };
  if (is_deletion) return with_ref("the deletion", "of");
  const std::string whose = is_fork ? "a fork's" : is_from_dependabot ? "Dependabot's" : "a";
  switch (kind) {
    case Kind::pull_request: return with_ref(whose + " pull request", "into");
    case Kind::merge_queue: return with_ref("the merge queue", "of");
    case Kind::push: return with_ref(whose + " push", "to");
    case Kind::tag: return "the tag " + util::quote(ref);
    case Kind::manual: return "a manual run";
    case Kind::schedule:
      return cron.empty() ? "a scheduled run" : "the schedule " + util::quote(cron);
    case Kind::other: break;
  }
  return "the event " + util::quote(name);
}

Event read_event(const EventFlags& flags) {
  if (!flags.name.empty()) util::find_named(known_events, &KnownEvent::name, "event", flags.name);
  const std::string sent = variable("GITHUB_EVENT_NAME");
  Event event{.name = first_of({flags.name, flags.tag.empty() ? "" : "push", sent,
                                flags.fork || flags.dependabot ? "pull_request" : ""})};
  if (!event.name.empty()) {
    const auto* known = std::ranges::find(known_events, event.name, &KnownEvent::name);
    event.kind = known == known_events.end() ? Kind::other : known->kind;
  }
  event.is_local = sent.empty() ? flags.name.empty() || variable("GITHUB_EVENT_PATH").empty()
                                : sent != event.name;
  if (!event.is_local) read_github(event);
  apply_flags(event, flags);
  return event;
}

}  // namespace tracevet::ci
