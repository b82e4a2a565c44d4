#include "integrate/source/host.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/regex.hpp"
#include "util/shell.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

Swap::Place place_of(const Settings& settings) {
  const fs::path host = fs::weakly_canonical(settings.host());
  if (settings.checkout.empty()) return {host, notes_of_clone(host), true};
  const Git git(host);
  const std::string top = git.try_ask({"rev-parse", "--show-toplevel"}).value_or("");
  if (top.empty() || !fs::equivalent(top, host)) {
    throw util::Error("{} is not the top of a git checkout; name one as 'checkout'",
                      util::quote(host.native()));
  }
  return {host, fs::path(git.ask({"rev-parse", "--absolute-git-dir"})) / "tracevet"};
}

std::size_t end_of_server(const std::string& url) { return url.find('/', url.find("//") + 2); }

std::string without_credentials(std::string url) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) return url;
  const std::size_t start = url.find("//") + 2;
  const std::size_t at = url.rfind('@', end_of_server(url));
  return at == std::string::npos ? url : url.erase(start, at + 1 - start);
}

std::string git_line(const Git::Words& words) { return "git " + util::shell_join(words); }

/// In a few words; empty if there are none.
std::string uncommitted_files(const fs::path& folder) {
  Git::Words changes = Git(folder).list(
      {"status", "--porcelain", "--untracked-files=normal", "--no-renames", "-z", "--", "."});
  for (std::string& change : changes) change = util::printable(change.substr(3));
  return util::list_some(changes, 1);
}

/// What of the submodule's is not in the commit that the host records, in a few words.
std::string local_changes(const fs::path& submodule, const std::string& recorded) {
  if (!fs::exists(submodule / ".git"))
    return fs::is_empty(submodule) ? "" : "it has files, though it is not checked out";
  if (std::string files = uncommitted_files(submodule); !files.empty()) return files;
  const std::string commit = Git(submodule).ask({"rev-parse", "HEAD"});
  if (commit == recorded) return "";
  return fmt::format("it is at {}, and the host records {}", abbreviate(commit),
                     abbreviate(recorded));
}

}  // namespace

Host::Host(const Settings& settings)
    : settings_(settings), place_(place_of(settings)), git_(place_.host) {
  if (!settings.is_in_place())
    Swap::require_no_cycle(folder() / settings.submodule, settings.candidate);
  if (is_clone()) require_own_clone(folder());
}

void Host::undo_killed_run(const Settings& settings, const Tell& tell) {
  if (!settings.recipe.build.empty() && Swap::is_in_place(place_of(settings)))
    Host(settings).claim(tell);
}

void Host::claim(const Tell& tell) {
  if (is_clone()) mark_as_clone(folder());
  lock_.emplace(lock_checkout(folder(), place_.notes));
  if (is_clone()) make_clone();
  Swap::undo_in_candidate(place_, settings_.candidate, tell);
  if (!Swap::is_in_place(place_)) return;
  Swap::undo(place_, tell);
  tell(fmt::format("restored {}, which a run that was killed had left swapped",
                   util::quote(folder().native())));
}

void Host::make_clone() const {
  git_.ask({"init", "--quiet"});
  // A submodule's address may be relative to this one.
  git_.ask({"config", "--", "remote.origin.url", without_credentials(settings_.repository)});
}

Variables Host::credentials() const {
  const std::string& url = settings_.repository;
  if (without_credentials(url) == url) return {};
  const std::string server = url.substr(0, end_of_server(url)) + '/';
  const std::int64_t index = util::parse_integer(variable("GIT_CONFIG_COUNT")).value_or(0);
  return {{"GIT_CONFIG_COUNT", std::to_string(index + 1)},
          {fmt::format("GIT_CONFIG_KEY_{}", index), fmt::format("url.{}.insteadOf", server)},
          {fmt::format("GIT_CONFIG_VALUE_{}", index), without_credentials(server)}};
}

std::string Host::fetch(const std::string& ref, Steps& steps) const {
  const auto commit_of = [&](const std::string& name) {
    return git_.try_ask({"rev-parse", "--verify", "--quiet", name + "^{commit}"});
  };
  if (commit_of(ref) == ref) return ref;

  // A server gives a commit only for its whole id.
  const bool may_be_short_id = util::Regex("^[0-9a-f]{4,39}$").is_found_in(ref);
  Git::Words words{"fetch", "--no-recurse-submodules", "--depth=1", "--no-tags", "origin", ref};
  if (may_be_short_id) {
    words = {"fetch",  "--no-recurse-submodules",          "--depth=2147483647",
             "origin", "+refs/heads/*:refs/remotes/all/*", "+refs/tags/*:refs/tags/*"};
  }
  steps.run("fetch", git_line(words), folder());
  auto commit = commit_of(may_be_short_id ? "all/" + ref : "FETCH_HEAD");
  if (!commit) commit = commit_of(ref);
  if (!commit)
    throw util::Error("{} has no commit {}; correct 'ref'", util::quote(settings_.repository),
                      util::quote(ref));
  return *commit;
}

void Host::check_out(const std::string& commit, Steps& steps, const Tell& tell) const {
  keep_what_a_reset_destroys(folder(), commit, tell);
  steps.run("checkout", git_line({"checkout", "--force", "--detach", commit}), folder());
}

void Host::update_submodules(Steps& steps) const {
  const auto is_replaced = [&](const auto& path) { return is_within(path, settings_.submodule); };
  if (std::ranges::all_of(git_.submodules(), is_replaced)) return;
  Git::Words words{"submodule",   "update",  "--init",
                   "--recursive", "--force", "--jobs=8",
                   "--",          ".",       ":(exclude,literal)" + settings_.submodule.native()};
  // The submodules of a host on this machine are there too, and git must be told that they may be.
  if (settings_.repository.starts_with('/') || settings_.repository.starts_with("file:"))
    words.insert(words.begin(), {"-c", "protocol.file.allow=always"});
  steps.run("submodules", git_line({"submodule", "sync", "--recursive"}) + " && " + git_line(words),
            folder());
}

std::string Host::commit() const {
  return git_.try_ask({"rev-parse", "--verify", "--quiet", "HEAD"}).value_or("");
}

void Host::require_place_for_candidate() const {
  const std::string name = settings_.submodule;
  const fs::path path = folder() / name;
  const Git::Words all = git_.submodules();
  const bool is_submodule = std::ranges::count(all, name) > 0;
  if (!is_submodule && git_.list({"ls-files", "-z", "--", ":(literal)" + name + '/'}).empty()) {
    const std::vector<std::string_view> names(all.begin(), all.end());
    throw util::Error("in {}: {}", util::quote(folder().native()),
                      all.empty() ? fmt::format("there is no submodule or folder {}; correct "
                                                "'submodule', or the host",
                                                util::quote(name))
                                  : util::unknown_name("submodule or folder", name, names));
  }
  std::string changes;
  if (fs::is_symlink(path) || !fs::is_directory(path)) {
    changes = "it is no folder";
  } else if (!settings_.is_in_place()) {
    changes = is_submodule ? local_changes(path, git_.ask({"rev-parse", ":0:" + name}))
                           : uncommitted_files(path);
  }
  if (changes.empty()) return;
  throw util::Error(
      "{} has local changes, which the build would not see: {}; move them to the candidate, or "
      "make the host itself the 'candidate'",
      util::quote(path.native()), changes);
}

}  // namespace tracevet::integrate
