#include "integrate/clone.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

fs::path mark_of(const fs::path& clone) { return notes_of_clone(clone) / "clone"; }

}  // namespace

fs::path notes_of_clone(const fs::path& clone) { return clone / ".git" / "tracevet"; }

void require_own_clone(const fs::path& clone) {
  if (!fs::exists(clone) || fs::is_empty(clone) || fs::exists(mark_of(clone))) return;
  throw util::Error("{} is in the way, and tracevet did not clone it; name another 'work' folder",
                    util::quote(clone.native()));
}

void mark_as_clone(const fs::path& clone) {
  util::make_folder(notes_of_clone(clone));
  util::File::append_to(mark_of(clone));
}

util::File lock_checkout(const fs::path& checkout, const fs::path& notes) {
  util::make_folder(notes);
  util::File lock = util::File::append_to(notes / "lock");
  if (lock.try_lock()) return lock;
  throw util::Error("another run is using {}; wait for it", util::quote(checkout.native()));
}

bool keep_copy(const fs::path& file, const fs::path& displaced, const std::string& name) {
  const std::string print = util::fingerprint(file);
  const fs::path copy = displaced / fmt::format("{}.{:.12}", name, util::sha256(print));
  if (print.empty() || fs::exists(fs::symlink_status(copy))) return false;
  util::copy_over(file, copy);
  return true;
}

void keep_copies(const fs::path& clone, const Git::Words& names, const Tell& tell) {
  const fs::path displaced = notes_of_clone(clone) / "displaced";
  const auto keep = [&](const auto& name) { return keep_copy(clone / name, displaced, name); };
  if (const auto kept = std::ranges::count_if(names, keep); kept > 0) {
    tell(fmt::format("resetting {} in the clone; what they held is in {}",
                     util::count_of(kept, "changed file"), util::quote(displaced.native())));
  }
}

void keep_what_a_reset_destroys(const fs::path& clone, const std::string& commit,
                                const Tell& tell) {
  const Git git(clone);
  if (!git.try_ask({"rev-parse", "--verify", "--quiet", "HEAD"})) return;
  // What a step changed cannot be told from what someone edited here.
  Git::Words doomed =
      git.list({"diff", "--name-only", "--no-renames", "--diff-filter=A", "-z", "HEAD", commit});
  std::ranges::move(git.changed_files({"HEAD"}), std::back_inserter(doomed));
  keep_copies(clone, doomed, tell);
}

}  // namespace tracevet::integrate
