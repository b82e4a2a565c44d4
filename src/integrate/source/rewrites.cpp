#include "integrate/source/rewrites.hpp"

#include <set>

#include <fmt/format.h>

#include "integrate/clone.hpp"
#include "integrate/git.hpp"
#include "integrate/inputs.hpp"
#include "integrate/source/staging.hpp"
#include "util/file.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;

/// The files that the user had changed or added, of which git therefore has no copy.
constexpr const char* edited_list = "edited";
constexpr const char* edited_copies = "copies";
/// Is there while a command runs, and its time is when that was last known to.
constexpr const char* heartbeat = "rewritten";
/// Each file that the finished commands changed, with its fingerprint.
constexpr const char* written_list = "written";
constexpr const char* staging_notes = "staging";

void write_names(const fs::path& file, const Names& names) {
  util::write_verbatim(file, util::join(names, std::string_view("\0", 1)));
}

std::set<std::string> read_names(const fs::path& file) {
  if (!fs::exists(file)) return {};
  const Names names = util::split_at_nul(util::read_own_file(file));
  return {names.begin(), names.end()};
}

std::string entry_of(const fs::path& checkout, const std::string& name) {
  return fmt::format("{}\n{}", name, util::fingerprint(checkout / name));
}

bool is_file(const fs::path& path) { return fs::is_symlink(path) || fs::is_regular_file(path); }

Names changed_tracked_files(const fs::path& checkout) {
  return is_in_git(checkout) ? Git(checkout).changed_files() : Names();
}

}  // namespace

void Rewrites::begin() const {
  discard_notes();
  util::make_folder(notes_);
  Staging(checkout_, notes_ / staging_notes).begin();
  Names edited = changed_tracked_files(checkout_);
  for (const std::string& name : overlooked_files(checkout_)) edited.push_back(name);
  for (const std::string& name : untracked_files(checkout_)) {
    if (may_be_source(checkout_ / name)) edited.push_back(name);
  }
  edited = own(std::move(edited));
  for (const std::string& name : edited) {
    if (is_file(checkout_ / name)) util::copy_over(checkout_ / name, notes_ / edited_copies / name);
  }
  write_names(notes_ / edited_list, edited);
}

util::Heartbeat Rewrites::watch() const { return util::Heartbeat(notes_ / heartbeat); }

void Rewrites::end() const {
  Names entries = changed_since_begin();
  for (const std::string& name : Staging(checkout_, notes_ / staging_notes).end())
    entries.push_back(name);
  for (std::string& entry : entries) entry = entry_of(checkout_, entry);
  write_names(notes_ / written_list, entries);
  util::remove_file(notes_ / heartbeat);
}

Names Rewrites::own(Names names) const {
  for (const fs::path& folder : apart_)
    std::erase_if(names, [&](const std::string& name) { return is_within(name, folder); });
  return names;
}

Names Rewrites::changed_since_begin() const {
  const std::set<std::string> edited = read_names(notes_ / edited_list);
  Names names = own(changed_tracked_files(checkout_));
  std::erase_if(names, [&](const std::string& name) { return edited.contains(name); });
  for (const std::string& name : edited) {
    if (util::fingerprint(checkout_ / name) != util::fingerprint(notes_ / edited_copies / name))
      names.push_back(name);
  }
  return names;
}

bool Rewrites::changed_while_watched(const std::string& name) const {
  // Deleting a file changes its folder.
  fs::path path = checkout_ / name;
  while (!fs::exists(fs::symlink_status(path))) path = path.parent_path();
  return util::Heartbeat::saw_last_change(notes_ / heartbeat, path);
}

void Rewrites::put_back(const std::string& name, bool was_copied) const {
  const fs::path file = checkout_ / name;
  if (!was_copied) {
    // From its own folder, since it may belong to a submodule.
    util::make_folder(file.parent_path());
    Git(file.parent_path()).ask({"checkout-index", "--force", "--", file.filename()});
  } else if (const fs::path copy = notes_ / edited_copies / name; is_file(copy)) {
    util::copy_over(copy, file);
  } else {
    util::remove_file(file);
  }
}

Names Rewrites::undo() const {
  if (!fs::exists(notes_ / edited_list)) return {};
  const fs::path displaced = notes_.parent_path() / "displaced";
  const std::set<std::string> edited = read_names(notes_ / edited_list);
  const std::set<std::string> written = read_names(notes_ / written_list);
  const bool was_cut_short = fs::exists(notes_ / heartbeat);
  Names news = Staging(checkout_, notes_ / staging_notes).undo([&](const std::string& name) {
    return was_cut_short && changed_while_watched(name);
  });

  // All are judged first, since putting one back changes the time of its folder.
  Names restored;
  Names left;
  for (const std::string& name : changed_since_begin()) {
    const bool is_as_left = written.contains(entry_of(checkout_, name)) ||
                            (was_cut_short && changed_while_watched(name));
    const auto next = written.lower_bound(name + '\n');
    if (is_as_left && !fs::is_directory(fs::symlink_status(checkout_ / name))) {
      restored.push_back(name);
      continue;
    }
    keep_copy(notes_ / edited_copies / name, displaced, name);
    if (was_cut_short || (next != written.end() && next->starts_with(name + '\n')))
      left.push_back(name);
  }
  for (const std::string& name : restored) {
    keep_copy(checkout_ / name, displaced, name);
    put_back(name, edited.contains(name));
  }
  discard_notes();

  if (!restored.empty()) {
    news.push_back(fmt::format("put back {} that changed while preparing; what they held is in {}",
                               util::count_of(restored.size(), "file"),
                               util::quote(displaced.native())));
  }
  for (const std::string& name : left) {
    news.push_back(fmt::format(
        "left {} as it is, since it may have been edited after preparing; look for what preparing "
        "wrote in it{}",
        util::quote((checkout_ / name).native()),
        edited.contains(name) ? "; its earlier text is in " + util::quote(displaced.native())
                              : ""));
  }
  return news;
}

void Rewrites::discard_notes() const {
  // In one step, so that a kill leaves all of them or none.
  const fs::path rubbish = notes_.parent_path() / (".tracevet-" + notes_.filename().native());
  util::remove_scratch(rubbish);
  if (fs::exists(notes_)) util::move_path(notes_, rubbish);
  util::remove_scratch(rubbish);
}

}  // namespace tracevet::integrate
