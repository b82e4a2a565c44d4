#include "integrate/source/staging.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "integrate/environment.hpp"
#include "integrate/git.hpp"
#include "integrate/inputs.hpp"
#include "util/file.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;
/// "MODE ID STAGE" by path.
using Index = std::map<std::string, std::string>;

Index parse_index(const std::string& listing) {
  Index index;
  for (const std::string& line : util::split_at_nul(listing))
    index[line.substr(line.find('\t') + 1)] = line.substr(0, line.find('\t'));
  return index;
}

std::string list_index(const Git& git) { return git.ask({"ls-files", "--stage", "-z"}); }
std::string head_of(const Git& git) { return git.try_ask({"rev-parse", "HEAD"}).value_or(""); }

std::string entry_of(const Index& index, const std::string& name) {
  const auto found = index.find(name);
  return found == index.end() ? "" : found->second;
}

Names differing(const Index& before, const Index& now) {
  Names names;
  for (const auto& [name, entry] : before) {
    if (entry != entry_of(now, name)) names.push_back(name);
  }
  for (const auto& [name, entry] : now) {
    if (!before.contains(name)) names.push_back(name);
  }
  return names;
}

void restore(const Git& git, const Index& before, const Names& names) {
  // --cacheinfo takes paths from the top, and the checkout may be a folder within it.
  const std::string prefix = git.ask({"rev-parse", "--show-prefix"});
  Names added;
  Names entries;
  for (const std::string& name : names) {
    const std::string entry = entry_of(before, name);
    if (entry.empty()) added.push_back(name);
    // One that was in conflict has no single text to go back to.
    if (!entry.ends_with(" 0")) continue;
    const std::string mode_and_id = util::replace_all(entry.substr(0, entry.size() - 2), " ", ",");
    entries.insert(entries.end(),
                   {"--cacheinfo", fmt::format("{},{}{}", mode_and_id, prefix, name)});
  }
  git.ask_in_batches({"update-index", "--force-remove", "--"}, added);
  git.ask_in_batches({"update-index", "--add", "--replace"}, entries);
}

}  // namespace

void Staging::begin() const {
  if (!is_in_git(checkout_)) return;
  for (const fs::path& checkout : Git(checkout_).checkouts()) {
    const Git git(checkout_ / checkout);
    const fs::path own = notes_ / util::sha256(checkout.native());
    util::make_folder(own);
    util::write_verbatim(own / "checkout", checkout.native());
    util::write_verbatim(own / "head", head_of(git));
    util::write_verbatim(own / "before", list_index(git));
  }
}

std::vector<fs::path> Staging::noted_checkouts() const {
  std::error_code absent;
  std::vector<fs::path> all(fs::directory_iterator(notes_, absent), {});
  std::erase_if(all, [&](const fs::path& own) {
    return !Git(checkout_ / util::read_own_file(own / "checkout")).try_ask({"rev-parse"});
  });
  return all;
}

Names Staging::end() const {
  Names names;
  for (const fs::path& own : noted_checkouts()) {
    const fs::path checkout = util::read_own_file(own / "checkout");
    const std::string listing = list_index(Git(checkout_ / checkout));
    util::write_verbatim(own / "after", listing);
    for (const std::string& name :
         differing(parse_index(util::read_own_file(own / "before")), parse_index(listing)))
      names.push_back((checkout / name).lexically_normal());
  }
  return names;
}

Names Staging::undo(const std::function<bool(const std::string&)>& is_the_steps) const {
  Names news;
  for (const fs::path& own : noted_checkouts()) {
    const fs::path checkout = util::read_own_file(own / "checkout");
    const Git git(checkout_ / checkout);
    const std::string where = util::quote((checkout_ / checkout).lexically_normal().native());
    if (const std::string head = util::read_own_file(own / "head"); head != head_of(git)) {
      news.push_back(fmt::format(
          "left the commits and the index of {} as they are; it was at {} before preparing", where,
          abbreviate(head)));
      continue;
    }
    const Index before = parse_index(util::read_own_file(own / "before"));
    const Index now = parse_index(list_index(git));
    const Index after =
        fs::exists(own / "after") ? parse_index(util::read_own_file(own / "after")) : before;
    Names names = differing(before, now);
    std::erase_if(names, [&](const std::string& name) {
      return entry_of(now, name) != entry_of(after, name) &&
             !is_the_steps((checkout / name).lexically_normal());
    });
    if (names.empty()) continue;
    restore(git, before, names);
    news.push_back(fmt::format("unstaged what preparing staged in {}: {}", where,
                               util::count_of(names.size(), "file")));
  }
  return news;
}

}  // namespace tracevet::integrate
