#include "integrate/change/change.hpp"

#include <algorithm>
#include <set>

#include "integrate/git.hpp"
#include "integrate/inputs.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

Git::Words differing_files(const Git& git, const std::string& base) {
  return git.list({"diff", "--name-only", "--no-renames", "--relative", "--ignore-submodules=dirty",
                   "-z", base, "--", "."});
}

/// Those of the files that git was told to overlook whose text is not the index's.
Git::Words overlooked_edits(const fs::path& root) {
  const Git git(root);
  Git::Words names = overlooked_files(root);
  std::erase_if(names, [&](const std::string& name) {
    if (!fs::is_regular_file(fs::symlink_status(root / name))) return true;
    const auto staged = git.try_ask({"rev-parse", "--verify", "--quiet", ":0:./" + name});
    return !staged || *staged == git.ask({"hash-object", "--", name});
  });
  return names;
}

/// A build folder that git does not ignore still names the user's checkout as its source.
std::optional<fs::path> build_folder_of(const fs::path& root, const fs::path& name) {
  for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (fs::exists(root / folder / "CMakeCache.txt")) return root / folder;
  }
  return std::nullopt;
}

void add_new_files(const Settings& settings, Change& change) {
  const fs::path& root = settings.candidate;
  for (const std::string& name : untracked_files(root, Submodules::leave_out)) {
    const auto build = build_folder_of(root, name);
    if (!build && may_be_source(root / name) && name != settings.recipe.library) {
      change.files.push_back(name);
      continue;
    }
    // A build among the sources hides the user's new files among its own.
    const bool is_generated = build && (!fs::exists(*build / "CMakeLists.txt") ||
                                        name.find("CMakeFiles/") != std::string::npos);
    const bool is_another_checkout = name.ends_with('/') && !name.starts_with('.');
    if (!is_generated && (is_another_checkout || is_named_as_source(name)))
      change.stray_files.push_back(name);
  }
}

/// A work tree takes each submodule at a commit.
void require_committed_submodules(const fs::path& root) {
  for (const fs::path& checkout : Git(root).checkouts()) {
    if (checkout == "." || differing_files(Git(root / checkout), "HEAD").empty()) continue;
    throw util::Error("the submodule {} has changes that would not be built; commit them there",
                      util::quote((root / checkout).native()));
  }
}

void add_host_files(const Settings& settings, Change& change) {
  for (const std::string& name : differing_files(Git(settings.checkout), change.base.host_commit)) {
    if (is_within(name, settings.submodule) || settings.checkout / name == settings.config_file)
      continue;
    (is_host_code(name) ? change.host_code : change.other_host_files).push_back(name);
  }
  // These do not rule out an overlay, since converting the host for ROCm leaves many.
  std::ranges::move(new_host_code(settings), std::back_inserter(change.stray_files));
}

}  // namespace

Change Change::find(const Settings& settings, const Base& base) {
  const fs::path& root = settings.candidate;
  require_committed_submodules(root);
  Change change{.base = base, .files = differing_files(Git(root), base.commit)};
  std::ranges::move(overlooked_edits(root), std::back_inserter(change.files));
  add_new_files(settings, change);
  std::set<std::string> seen;
  std::erase_if(change.files, [&](const std::string& name) {
    return root / name == settings.config_file || !seen.insert(name).second;
  });
  if (settings.is_in_place()) add_host_files(settings, change);
  return change;
}

std::string Change::describe() const {
  return fmt::format("the change is to {}, since {}; --base names another commit",
                     files.empty() ? "no file" : util::printable(util::list_some(files)),
                     abbreviate(base.commit));
}

}  // namespace tracevet::integrate
