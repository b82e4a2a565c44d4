#include "integrate/source/swap.hpp"

#include <algorithm>

#include "integrate/source/rewrites.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

/// It holds the submodule's path, which the settings may no longer give.
fs::path note_of(const Swap::Place& place) { return place.notes / "swapped"; }

/// A sibling, so that the move is atomic, and git's relative links from it stay valid.
fs::path original_of(const fs::path& submodule) {
  return submodule.parent_path() /
         fmt::format(".{}.tracevet-original", submodule.filename().native());
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

void move_back(const fs::path& submodule) {
  if (!fs::exists(original_of(submodule))) return;
  std::error_code error;
  if (fs::is_symlink(submodule)) fs::remove(submodule, error);
  fs::rename(original_of(submodule), submodule, error);  // This replaces only an empty folder.
  if (error) {
    throw util::Error("cannot move {} back to {}: {}; keep one of the two, and delete the other",
                      util::quote(original_of(submodule).native()), util::quote(submodule.native()),
                      error.message());
  }
}

}  // namespace

Swap::Swap(Place place, const fs::path& submodule, const fs::path& candidate, Tell tell)
    : place_(std::move(place)), tell_(std::move(tell)) {
  const fs::path link = place_.host / submodule;
  if (fs::exists(original_of(link)))
    throw util::Error("{} is in the way; delete it", util::quote(original_of(link).native()));
  util::write_file(note_of(place_), submodule.native());
  std::error_code error;
  fs::rename(link, original_of(link), error);
  if (!error) fs::create_directory_symlink(candidate, link, error);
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

void Swap::undo_later(const std::function<void()>& rewrite) const {
  const Rewrites rewrites(place_.host, place_.notes);
  rewrites.begin();
  rewrite();
  rewrites.end();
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
  move_back(place.host / util::read_file(note_of(place)));
  if (const std::string news = Rewrites(place.host, place.notes).undo(); !news.empty()) tell(news);
  fs::remove(note_of(place));
}

}  // namespace tracevet::integrate
