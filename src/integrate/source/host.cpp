#include "integrate/source/host.hpp"

#include <algorithm>

#include "integrate/source/rewrites.hpp"
#include "util/error.hpp"
#include "util/regex.hpp"
#include "util/shell.hpp"
#include "util/suggest.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

constexpr const char* clone_mark = "clone";

Swap::Place place_of(const SourceSettings& settings) {
  const fs::path host = fs::weakly_canonical(settings.host());
  if (settings.checkout.empty()) return {host, host / ".git" / "tracevet", true};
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

/// What of the submodule's is not in the commit that the host records, in a few words.
std::string local_changes(const fs::path& submodule, const std::string& recorded) {
  if (!fs::exists(submodule / ".git"))
    return fs::is_empty(submodule) ? "" : "it has files, though it is not checked out";
  const Git git(submodule);
  const Git::Words changes =
      git.list({"status", "--porcelain", "--untracked-files=normal", "--no-renames", "-z"});
  if (!changes.empty()) {
    return fmt::format("{}{}", util::printable(changes.front().substr(3)),
                       changes.size() > 1 ? fmt::format(" and {} more", changes.size() - 1) : "");
  }
  const std::string commit = git.ask({"rev-parse", "HEAD"});
  if (commit == recorded) return "";
  return fmt::format("it is at {}, and the host records {}", abbreviate(commit),
                     abbreviate(recorded));
}

}  // namespace

Host::Host(const SourceSettings& settings)
    : settings_(settings), place_(place_of(settings)), git_(place_.host) {
  Swap::require_no_cycle(folder() / settings.submodule, settings.candidate);
  if (is_clone() && fs::exists(folder()) && !fs::is_empty(folder()) &&
      !fs::exists(place_.notes / clone_mark)) {
    throw util::Error("{} is in the way, and tracevet did not clone it; name another 'work' folder",
                      util::quote(folder().native()));
  }
}

void Host::claim(const Tell& tell) {
  util::make_folder(place_.notes);
  if (is_clone()) util::File::append_to(place_.notes / clone_mark);
  if (!lock_.emplace(util::File::append_to(place_.notes / "lock")).try_lock())
    throw util::Error("another run is using {}; wait for it", util::quote(folder().native()));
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
  // What preparing changed cannot be told from what someone edited here.
  Git::Words doomed;
  if (!this->commit().empty()) {
    doomed =
        git_.list({"diff", "--name-only", "--no-renames", "--diff-filter=A", "-z", "HEAD", commit});
    std::ranges::move(git_.changed_files({"HEAD"}), std::back_inserter(doomed));
  }
  const fs::path displaced = place_.notes / "displaced";
  const auto keep = [&](const auto& name) { return keep_copy(folder() / name, displaced, name); };
  if (const auto kept = std::ranges::count_if(doomed, keep); kept > 0) {
    tell(fmt::format("resetting {} in the clone; what they held is in {}",
                     util::count_of(kept, "changed file"), util::quote(displaced.native())));
  }
  steps.run("checkout", git_line({"checkout", "--force", "--detach", commit}), folder());
}

void Host::update_submodules(Steps& steps) const {
  if (git_.submodules().size() < 2) return;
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

void Host::require_clean_submodule() const {
  const std::string name = settings_.submodule;
  const fs::path path = folder() / name;
  const Git::Words all = git_.submodules();
  if (std::ranges::count(all, name) == 0) {
    const std::vector<std::string_view> names(all.begin(), all.end());
    throw util::Error("in {}: {}", util::quote(folder().native()),
                      all.empty() ? "there is no submodule; correct 'submodule', or the host"
                                  : util::unknown_name("submodule", name, names));
  }
  const std::string changes = fs::is_symlink(path) || !fs::is_directory(path)
                                  ? "it is no folder"
                                  : local_changes(path, git_.ask({"rev-parse", ":0:" + name}));
  if (changes.empty()) return;
  throw util::Error(
      "the submodule {} has local changes, which the build would not see: {}; move them to the "
      "candidate, or undo them",
      util::quote(path.native()), changes);
}

}  // namespace tracevet::integrate
