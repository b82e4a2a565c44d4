#include "ci/plan/local.hpp"

#include <vector>

namespace tracevet::ci {
namespace {

/// "release/2" for "refs/heads/release/2" and for "refs/remotes/origin/release/2".
std::string branch_of(const std::string& full_name) {
  std::size_t start = 0;
  for (int parts = full_name.starts_with("refs/remotes/") ? 3 : 2; parts > 0; --parts)
    start = full_name.find('/', start) + 1;
  return full_name.substr(start);
}

/// The full name of the first of these branches that there is, on a remote if possible. In a clone
/// of a fork, "upstream" is where pull requests go.
std::string find_target(const Repository& repository, const std::vector<std::string>& branches,
                        const std::string& current) {
  for (const char* place : {"refs/remotes/upstream/", "refs/remotes/origin/", "refs/heads/"}) {
    for (const std::string& branch : branches) {
      std::string found = repository.full_name(place + branch);
      if (!found.empty() && found != current) return found;
    }
  }
  return {};
}

}  // namespace

void suppose_from_checkout(Event& event, const Repository& repository) {
  const std::string current = repository.full_name(event.head.empty() ? "HEAD" : event.head);
  if (event.kind == Event::Kind::push) {
    if (event.ref.empty() && event.head.empty()) event.ref = branch_of(current);
    if (event.base.empty() && !event.ref.empty()) {
      event.base = repository.full_name(event.ref + "@{push}");
      if (event.base.empty()) event.base = repository.full_name("refs/remotes/origin/" + event.ref);
    }
    return;
  }
  if (!event.base.empty()) {
    if (event.ref.empty() && !event.base.starts_with("HEAD"))
      event.ref = branch_of(repository.full_name(event.base));
    return;
  }
  event.base = event.ref.empty() ? find_target(repository, {"HEAD", "main", "master"}, current)
                                 : find_target(repository, {event.ref}, current);
  if (event.ref.empty()) event.ref = branch_of(event.base);
  if (event.name.empty() && !event.base.empty() && event.ref == branch_of(current))
    event.kind = Event::Kind::push;
}

}  // namespace tracevet::ci
