#include "integrate/change/base.hpp"

#include "integrate/git.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

std::optional<std::string> object_named(const Git& git, const std::string& name) {
  return git.try_ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name});
}

Base base_at(const std::string& commit, bool is_guess = false) {
  return {.commit = commit, .host_commit = commit, .is_guess = is_guess};
}

/// The user's own commits may be on a local `main`, or on that of a fork, so those come last.
Base default_base(const Git& git) {
  for (const std::string_view place :
       {"remotes/upstream", "remotes/origin", "remotes/*", "heads"}) {
    Git::Words listing{"for-each-ref", "--format=%(objectname)"};
    for (const char* branch : {"HEAD", "main", "master"})
      listing.push_back(fmt::format("refs/{}/{}", place, branch));
    const std::string tips = git.ask(listing);
    if (tips.empty()) continue;
    Git::Words question{"merge-base", "HEAD"};
    for (const std::string_view tip : util::lines_of(tips)) question.emplace_back(tip);
    if (const auto commit = git.try_ask(question)) return base_at(*commit);
  }
  return base_at(git.ask({"rev-parse", "--verify", "HEAD"}), true);
}

/// A branch that has moved on since the candidate left it holds work that is not the candidate's.
Base base_in(const fs::path& checkout, const std::string& name) {
  const Git git(checkout);
  if (name.empty()) return default_base(git);
  const auto commit = object_named(git, name + "^{commit}");
  if (!commit) {
    throw util::Error("{} has no commit {}; fetch it, or correct --base",
                      util::quote(checkout.native()), util::quote(name));
  }
  const auto shared = git.try_ask({"merge-base", "HEAD", *commit});
  return base_at(shared.value_or(*commit), !shared);
}

/// A host that moves its submodule on takes in every commit since the one that it had recorded.
Base base_of_submodule(const Settings& settings, const std::string& name) {
  const Git host(settings.checkout);
  const auto recorded_in = [&](const std::string& commit) {
    return object_named(host, commit + ':' + settings.submodule.native());
  };
  const bool names_host = !name.empty() && !is_within(settings.config_file, settings.candidate) &&
                          recorded_in(name + "^{commit}").has_value();
  Base base = base_in(settings.checkout, names_host ? name : "");
  const auto recorded = recorded_in(base.commit);
  if (!recorded || (!names_host && (!name.empty() || recorded == recorded_in(":0")))) {
    Base own = base_in(settings.candidate, name);
    own.host_commit = base.commit;
    return own;
  }
  if (!object_named(Git(settings.candidate), *recorded + "^{commit}")) {
    throw util::Error("the submodule {} lacks the commit {}, which the base has; fetch its history",
                      util::quote(settings.candidate.native()), abbreviate(*recorded));
  }
  base.commit = *recorded;
  return base;
}

}  // namespace

Base Base::find(const Settings& settings, const std::string& name) {
  const bool is_submodule =
      settings.is_in_place() && Git(settings.candidate).ask({"rev-parse", "--show-prefix"}).empty();
  return is_submodule ? base_of_submodule(settings, name) : base_in(settings.candidate, name);
}

}  // namespace tracevet::integrate
