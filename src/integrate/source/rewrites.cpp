#include "integrate/source/rewrites.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "integrate/digest.hpp"
#include "integrate/environment.hpp"
#include "integrate/git.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;

/// The files that the user had changed, of which git therefore has no copy.
constexpr const char* edited_list = "edited";
constexpr const char* edited_copies = "copies";
constexpr const char* rewritten_list = "rewritten";

void write_names(const fs::path& file, const Names& names) {
  util::write_file(file, util::join(names, std::string_view("\0", 1)));
}

Names read_names(const fs::path& file) { return split_at_zeros(util::read_file(file)); }

/// Afterwards `to` is what `from` is, even if that is nothing.
void mirror(const fs::path& from, const fs::path& to) {
  fs::remove(to);
  if (!fs::is_symlink(from) && !fs::is_regular_file(from)) return;
  util::make_folder(to.parent_path());
  fs::copy(from, to, fs::copy_options::copy_symlinks);
}

}  // namespace

void Rewrites::begin() const {
  fs::remove_all(notes_);
  util::make_folder(notes_);
  const Names edited = Git(checkout_).changed_files();
  for (const std::string& name : edited) mirror(checkout_ / name, notes_ / edited_copies / name);
  write_names(notes_ / edited_list, edited);
}

void Rewrites::end() const { write_names(notes_ / rewritten_list, changed_since_begin()); }

Names Rewrites::changed_since_begin() const {
  const Names edited = read_names(notes_ / edited_list);
  const Listing before = list_files(notes_ / edited_copies, edited);
  Names names = Git(checkout_).changed_files();
  std::erase_if(names, [&](const std::string& name) { return before.contains(name); });
  for (const auto& [name, content] : list_files(checkout_, edited)) {
    if (content != before.at(name)) names.push_back(name);
  }
  return names;
}

std::string Rewrites::undo() const {
  if (!fs::exists(notes_ / edited_list)) return "";
  if (!fs::exists(notes_ / rewritten_list)) end();
  const Names edited = read_names(notes_ / edited_list);
  const Names rewritten = read_names(notes_ / rewritten_list);
  for (const std::string& name : rewritten) {
    const fs::path file = checkout_ / name;
    mirror(file, displaced_ / name);
    if (std::ranges::count(edited, name) > 0) {
      mirror(notes_ / edited_copies / name, file);
      continue;
    }
    // From its own folder, since it may belong to a submodule. If the user has checked out another
    // commit since, it may be tracked no longer.
    util::make_folder(file.parent_path());
    Git(file.parent_path()).try_ask({"checkout-index", "--force", "--", file.filename()});
  }
  fs::remove(notes_ / edited_list);
  fs::remove_all(notes_);
  if (rewritten.empty()) return "";
  return fmt::format("put back {} that changed while preparing; what they held is in {}",
                     util::count_of(rewritten.size(), "tracked file"),
                     util::quote(displaced_.native()));
}

}  // namespace tracevet::integrate
