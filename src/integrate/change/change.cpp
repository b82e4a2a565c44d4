#include "integrate/change/change.hpp"

#include <algorithm>

#include "integrate/git.hpp"
#include "integrate/inputs.hpp"
#include "util/error.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

/// Remote branches come first, since the user's own commits may be on a local `main`.
std::string default_base(const Git& git) {
  for (const Git::Words& patterns :
       {Git::Words{"refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master"},
        Git::Words{"refs/heads/main", "refs/heads/master"}}) {
    Git::Words listing{"for-each-ref", "--format=%(objectname)"};
    listing.insert(listing.end(), patterns.begin(), patterns.end());
    const std::string tips = git.ask(listing);
    Git::Words question{"merge-base", "HEAD"};
    for (const std::string_view tip : util::lines_of(tips)) question.emplace_back(tip);
    if (const auto commit = git.try_ask(question)) return *commit;
  }
  return git.ask({"rev-parse", "--verify", "HEAD"});
}

/// A branch that has moved on since the candidate left it holds work that is not the candidate's.
std::string named_base(const Git& git, const fs::path& folder, const std::string& name) {
  const auto commit =
      git.try_ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  if (!commit) {
    throw util::Error("{} has no commit {}; fetch it, or correct --base",
                      util::quote(folder.native()), util::quote(name));
  }
  return git.try_ask({"merge-base", "HEAD", *commit}).value_or(*commit);
}

Git::Words differing_files(const Git& git, const std::string& base) {
  return git.list({"diff", "--name-only", "--no-renames", "--relative", "--ignore-submodules=dirty",
                   "-z", base, "--", "."});
}

/// A build folder that git does not ignore still names the user's checkout as its source.
bool is_of_a_build(const fs::path& root, const fs::path& name) {
  for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (fs::exists(root / folder / "CMakeCache.txt")) return true;
  }
  return false;
}

Git::Words new_sources(const Settings& settings) {
  const fs::path& root = settings.candidate;
  Git::Words names = untracked_files(root, Submodules::leave_out);
  std::erase_if(names, [&](const std::string& name) {
    return !may_be_source(root / name) || is_of_a_build(root, name) ||
           name == settings.recipe.library;
  });
  return names;
}

/// A work tree takes each submodule at a commit.
void require_committed_submodules(const fs::path& root) {
  for (const fs::path& checkout : Git(root).checkouts()) {
    if (checkout == "." || differing_files(Git(root / checkout), "HEAD").empty()) continue;
    throw util::Error("the submodule {} has changes that would not be built; commit them there",
                      util::quote((root / checkout).native()));
  }
}

Git::Words changed_host_code(const Settings& settings, const std::string& base) {
  const Git host(settings.checkout);
  // If the candidate is a submodule, its base is no commit of the host's.
  const bool is_own = host.try_ask({"cat-file", "-e", base}).has_value();
  Git::Words names = differing_files(host, is_own ? base : default_base(host));
  std::erase_if(names, [&](const std::string& name) {
    return is_within(name, settings.submodule) || name.ends_with(".md") ||
           !util::any_matches({"torch/*", "aten/*", "c10/*", "caffe2/*", "cmake/*", "third_party/*",
                               "torchgen/*", "CMakeLists.txt", "setup.py"},
                              name);
  });
  return names;
}

}  // namespace

Change Change::find(const Settings& settings, const std::string& base) {
  const fs::path& root = settings.candidate;
  const Git git(root);
  require_committed_submodules(root);
  Change change{.base = base.empty() ? default_base(git) : named_base(git, root, base)};
  change.files = differing_files(git, change.base);
  std::ranges::move(new_sources(settings), std::back_inserter(change.files));
  std::erase_if(change.files,
                [&](const auto& name) { return root / name == settings.config_file; });
  if (settings.is_in_place()) change.host_files = changed_host_code(settings, change.base);
  return change;
}

}  // namespace tracevet::integrate
