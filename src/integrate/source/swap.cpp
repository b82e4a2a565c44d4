#include "integrate/source/swap.hpp"

#include <algorithm>

#include <unistd.h>

#include "integrate/git.hpp"
#include "integrate/source/rewrites.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

/// It holds the submodule's path, which the settings may no longer give.
fs::path note_of(const Swap::Place& place) { return place.notes / "swapped"; }

fs::path candidate_note_of(const Swap::Place& place) { return place.notes / "candidate"; }

/// The candidate keeps the copies of its own files, since a clone's folder may be thrown away.
/// Several hosts may use it at once.
fs::path notes_of_candidate(const Swap::Place& place, const fs::path& candidate) {
  const auto git_folder = Git(candidate).try_ask({"rev-parse", "--absolute-git-dir"});
  const bool has_own = git_folder && access(git_folder->c_str(), W_OK) == 0;
  return (has_own ? fs::path(*git_folder) / "tracevet" : place.notes) /
         fmt::format("rewrites-{:.12}-{:.12}", util::sha256(candidate.native()),
                     util::sha256(place.host.native()));
}

/// Whoever holds its lock is alive, and will undo what the notes say.
util::File lock_file_of(const fs::path& notes) {
  util::make_folder(notes.parent_path());
  return util::File::append_to(notes.native() + ".lock");
}

/// A sibling, so that the move is atomic, and git's relative links from it stay valid.
fs::path original_of(const fs::path& submodule) {
  return submodule.parent_path() /
         fmt::format(".{}.tracevet-original", submodule.filename().native());
}

std::vector<Rewrites> rewrites_of(const Swap::Place& place) {
  const fs::path notes = place.notes / "rewrites";
  if (!fs::exists(candidate_note_of(place))) return {Rewrites(place.host, notes)};
  const fs::path candidate = util::read_own_file(candidate_note_of(place));
  const fs::path swapped = util::read_own_file(note_of(place));
  std::vector<Rewrites> all;
  // Where Kineto is a plain folder, git takes the swap itself for a change to each of its files.
  if (!place.is_clone)
    all.emplace_back(place.host, notes, std::vector{swapped, original_of(swapped)});
  all.emplace_back(candidate, notes_of_candidate(place, candidate));
  return all;
}

void move_back(const fs::path& submodule) {
  if (!fs::exists(original_of(submodule))) return;
  try {
    if (fs::is_symlink(submodule)) util::remove_file(submodule);
    util::move_path(original_of(submodule), submodule);
  } catch (const util::Error& error) {
    throw util::Error("cannot move {} back to {}: {}; keep one of the two, and delete the other",
                      util::quote(original_of(submodule).native()), util::quote(submodule.native()),
                      error.what());
  }
}

}  // namespace

Swap::Swap(Place place, const fs::path& submodule, const fs::path& candidate, Tell tell)
    : place_(std::move(place)),
      tell_(std::move(tell)),
      lock_(lock_file_of(notes_of_candidate(place_, candidate))) {
  if (!lock_.try_lock())
    throw util::Error("another run is putting {} back; wait for it",
                      util::quote(candidate.native()));
  const fs::path link = place_.host / submodule;
  if (link == candidate) {
    util::remove_file(candidate_note_of(place_));
    util::write_verbatim(note_of(place_), submodule.native());
    return;
  }
  if (fs::exists(original_of(link)))
    throw util::Error("{} is in the way; move it elsewhere",
                      util::quote(original_of(link).native()));
  util::write_verbatim(candidate_note_of(place_), candidate.native());
  util::write_verbatim(note_of(place_), submodule.native());
  util::move_path(link, original_of(link));
  std::error_code error;
  fs::create_directory_symlink(candidate, link, error);
  if (!error) return;
  undo(place_, tell_);
  throw util::Error("cannot replace {} by a symlink: {}", util::quote(link.native()),
                    error.message());
}

Swap::~Swap() {
  try {
    undo(place_, tell_);
  } catch (const std::exception& error) {
    tell_(fmt::format("the checkout is not yet as it was: {}", error.what()));
  }
}

void Swap::keep_edits() const {
  for (const Rewrites& rewrites : rewrites_of(place_)) rewrites.begin();
}

void Swap::undo_later(const std::function<void()>& rewrite) const {
  const std::vector<Rewrites> all = rewrites_of(place_);
  std::vector<util::Heartbeat> watches;
  for (const Rewrites& rewrites : all) watches.push_back(rewrites.watch());
  const auto end = [&] { std::ranges::for_each(all, &Rewrites::end); };
  try {
    rewrite();
  } catch (...) {
    end();
    throw;
  }
  end();
}

void Swap::require_no_cycle(const fs::path& submodule, const fs::path& candidate) {
  if (is_within(candidate, submodule)) {
    throw util::Error(
        "the candidate {} is in the submodule that it is to replace, which makes a symlink cycle; "
        "check it out somewhere else",
        util::quote(candidate.native()));
  }
  if (is_within(submodule, candidate)) {
    throw util::Error(
        "the host is inside the candidate {}, so {} would be a symlink cycle; move 'work' or "
        "'checkout' out of it",
        util::quote(candidate.native()), util::quote(submodule.native()));
  }
}

bool Swap::is_in_place(const Place& place) { return fs::exists(note_of(place)); }

void Swap::undo(const Place& place, const Tell& tell) {
  if (!is_in_place(place)) return;
  move_back(place.host / util::read_own_file(note_of(place)));
  for (const Rewrites& rewrites : rewrites_of(place)) std::ranges::for_each(rewrites.undo(), tell);
  util::remove_file(note_of(place));
  util::remove_file(candidate_note_of(place));
}

void Swap::undo_in_candidate(const Place& place, const fs::path& candidate, const Tell& tell) {
  const fs::path own = notes_of_candidate(place, candidate);
  const std::string of_any_host = own.native().substr(0, own.native().rfind('-'));
  std::error_code absent;
  const std::vector<fs::path> all(fs::directory_iterator(own.parent_path(), absent), {});
  for (const fs::path& notes : all) {
    if (!notes.native().starts_with(of_any_host) || !fs::is_directory(notes)) continue;
    const util::File lock = lock_file_of(notes);
    if (lock.try_lock()) std::ranges::for_each(Rewrites(candidate, notes).undo(), tell);
  }
}

}  // namespace tracevet::integrate
