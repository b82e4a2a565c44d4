#include "ci/plan/repository.hpp"

#include "util/text.hpp"

namespace tracevet::ci {

Repository::Repository() : git_(integrate::Git(".").ask({"rev-parse", "--show-toplevel"})) {}

bool Repository::is_shallow() const {
  return git_.ask({"rev-parse", "--is-shallow-repository"}).starts_with("true");
}

std::optional<std::string> Repository::find_commit(const std::string& revision) const {
  if (revision.empty() || revision.starts_with('-')) return std::nullopt;
  return git_.try_ask({"rev-parse", "--verify", "--quiet", revision + "^{commit}"});
}

std::optional<std::string> Repository::merge_base(const std::string& a,
                                                  const std::string& b) const {
  return git_.try_ask({"merge-base", a, b});
}

std::int64_t Repository::count_commits(const std::string& commit) const {
  const std::string count = git_.ask({"rev-list", "--count", commit, "--"});
  return util::parse_integer(count).value_or(0);
}

std::string Repository::full_name(const std::string& revision) const {
  if (revision.starts_with('-')) return {};
  const std::string name =
      git_.try_ask({"rev-parse", "--verify", "--quiet", "--symbolic-full-name", revision})
          .value_or("");
  return name.starts_with("refs/heads/") || name.starts_with("refs/remotes/") ? name : "";
}

std::vector<std::string> Repository::changed_files(const std::string& from,
                                                   const std::string& to) const {
  // Each option overrules a setting, of the user's or in .gitmodules, that would hide a name.
  integrate::Git::Words words{
      "diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", from};
  if (!to.empty()) words.push_back(to);
  words.emplace_back("--");
  return git_.list(words);
}

std::vector<std::string> Repository::tracked_files() const { return git_.list({"ls-files", "-z"}); }

}  // namespace tracevet::ci
