#include "integrate/change/work_tree.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

WorkTree::WorkTree(fs::path folder, fs::path candidate)
    : folder_(std::move(folder)), candidate_(std::move(candidate)) {
  require_own_clone(folder_);
  mark_as_clone(folder_);
  lock_.emplace(lock_checkout(folder_, notes_of_clone(folder_)));
  const std::string format = Git(candidate_).ask({"rev-parse", "--show-object-format"});
  git_.ask({"init", "--quiet", "--object-format=" + format});
  // Whatever the user's own settings say, this needs an author, and runs no hook.
  git_.ask({"config", "user.name", "tracevet"});
  git_.ask({"config", "user.email", "tracevet@localhost"});
  git_.ask({"config", "core.hooksPath", "/dev/null"});
  borrow_objects();
}

void WorkTree::borrow_objects() const {
  std::string stores;
  for (const fs::path& checkout : Git(candidate_).checkouts()) {
    const fs::path from = candidate_ / checkout;
    stores += fs::canonical(from / Git(from).ask({"rev-parse", "--git-path", "objects"})).native();
    stores += '\n';
  }
  util::write_verbatim(folder_ / ".git/objects/info/alternates", stores);
}

Git WorkTree::candidates_git(const fs::path& folder) const {
  Variables elsewhere = draft_index_;
  elsewhere["GIT_OBJECT_DIRECTORY"] = folder_ / ".git/objects";
  return Git(folder, elsewhere);
}

/// Only the candidate's git knows where to ask, and a diff is what makes it ask for all at once.
void WorkTree::fetch_missing_files(const std::string& tree) const {
  const Git git = candidates_git(Git(candidate_).ask({"rev-parse", "--show-toplevel"}));
  git.ask({"diff-tree", "-r", "--shortstat", git_.ask({"mktree"}), tree});
}

std::string WorkTree::tree_without(const Change& change) const {
  const Git git(candidate_);
  const auto tree = git.try_ask({"rev-parse", "--verify", change.base.commit + ":./"});
  if (!tree || git.try_ask({"cat-file", "-t", *tree}) != "tree") {
    throw util::Error("{} is no folder in {}; name a later commit with --base",
                      util::quote(candidate_.native()), abbreviate(change.base.commit));
  }
  fetch_missing_files(*tree);
  return *tree;
}

std::string WorkTree::tree_with(const Change& change) const {
  // The candidate's own git reads the files, for its line-end settings and filters.
  const Git git = candidates_git(candidate_);
  git.ask({"read-tree", change.base.commit});
  git.ask_in_batches({"update-index", "--add", "--remove", "--replace", "--"}, change.files);
  return git.ask({"write-tree", "--prefix=" + git.ask({"rev-parse", "--show-prefix"})});
}

WorkTree::Applied WorkTree::apply(const std::string& before, const std::string& after,
                                  const std::string& onto) const {
  const fs::path patch = fs::absolute(scratch_.path() / "patch");
  const auto try_to_apply = [&](const std::string& name) {
    git_.ask({"diff-tree", "--patch", "--binary", "--output=" + patch.native(), before, after, "--",
              ":(literal)" + name});
    return draft_.try_ask({"apply", "--cached", "--3way", "--whitespace=nowarn", patch});
  };
  fetch_missing_files(onto);
  draft_.ask({"read-tree", onto});
  Applied applied;
  for (const std::string& name :
       git_.list({"diff-tree", "-r", "--name-only", "-z", before, after})) {
    if (util::any_matches({".*", "*.md", "docs/*", "ci/*", "test/*", "*/test/*"}, name)) {
      applied.left_out.push_back(name);
    } else if (!try_to_apply(name)) {
      applied.conflicts.push_back(name);
    }
  }
  if (applied.conflicts.empty()) applied.tree = draft_.ask({"write-tree"});
  return applied;
}

std::string WorkTree::with_submodules(const std::string& tree) const {
  draft_.ask({"read-tree", tree});
  for (Git::Words links = draft_.submodules(); !links.empty(); links = draft_.submodules()) {
    for (const std::string& path : links) {
      const std::string commit = draft_.ask({"rev-parse", ":0:" + path});
      draft_.ask({"update-index", "--force-remove", "--", path});
      // A build often needs only some of them, and the others are not checked out.
      if (!fs::exists(candidate_ / path / ".git")) continue;
      if (draft_.try_ask({"read-tree", fmt::format("--prefix={}/", path), commit})) continue;
      throw util::Error("the submodule {} lacks the commit {}; fetch its history",
                        util::quote((candidate_ / path).native()), abbreviate(commit));
    }
  }
  return draft_.ask({"write-tree"});
}

/// The candidate may have been pruned, or cloned anew, since it lent the last version's objects.
void WorkTree::forget_lost_version(const Tell& tell) const {
  if (git_.try_ask({"rev-list", "--objects", "--quiet", "HEAD", "--"})) return;
  keep_copies(folder_, git_.list({"ls-files", "--modified", "-z"}), tell);
  git_.ask({"symbolic-ref", "HEAD", "refs/heads/none"});
}

void WorkTree::check_out(const std::string& tree, const Tell& tell) const {
  forget_lost_version(tell);
  const std::string commit =
      git_.ask({"commit-tree", "--no-gpg-sign", "-m", "For tracevet", with_submodules(tree)});
  keep_what_a_reset_destroys(folder_, commit, tell);
  git_.ask({"checkout", "--quiet", "--force", "--detach", commit});
}

}  // namespace tracevet::integrate
