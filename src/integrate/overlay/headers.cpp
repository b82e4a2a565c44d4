#include "integrate/overlay/headers.hpp"

#include <set>

#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

std::string excerpt(const fs::path& file, std::size_t line) {
  const std::string name = util::printable(file.native());
  const std::string text = util::read_file(file);
  const auto lines = util::lines_of(text);
  if (line == 0 || line > lines.size()) return name + "  (the file ends)";
  return fmt::format("{}:{}  {}", name, line,
                     util::printable(util::shorten(util::trim(lines[line - 1]), 100)));
}

/// What the user has checked out comes first; other branches matter if that is too old.
std::string tips_of(const Git& git) {
  std::string tips = "HEAD\n";
  for (const char* branches : {"refs/heads", "refs/remotes"}) {
    tips += git.ask({"for-each-ref", "--sort=-committerdate", "--count=10",
                     "--format=%(objectname)", branches});
    if (!tips.ends_with('\n')) tips += '\n';
  }
  return tips;
}

/// The tip, and the commit before each change to a folder, which is named from the top.
std::vector<std::string> last_commit_of_each_version(const Git& git, std::string_view tip,
                                                     const fs::path& folder) {
  std::vector<std::string> commits{std::string(tip)};
  const std::string changes = git.ask({"rev-list", "--first-parent", "--max-count=1000", commits[0],
                                       "--", ":(top,literal)" + folder.native()});
  for (const std::string_view change : util::lines_of(changes))
    commits.push_back(fmt::format("{}^", change));
  return commits;
}

/// As git takes it: with no dots, and empty for the top.
fs::path in_repository(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal == "." ? fs::path() : normal;
}

}  // namespace

fs::path find_header_folder(const fs::path& named) {
  if (fs::exists(named / "libkineto.h")) return named;
  for (const char* within : {"libkineto/include", "include", "include/kineto", "kineto"}) {
    if (fs::exists(named / within / "libkineto.h")) return named / within;
  }
  throw util::Error(
      "there is no libkineto.h in {}; name a checkout of Kineto, or its libkineto/include",
      util::quote(named.native()));
}

PublicHeaders::PublicHeaders(fs::path installed) : folder_(std::move(installed)) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
    if (entry.is_regular_file())
      headers_[entry.path().lexically_relative(folder_)] = header_tokens(util::read_file(entry));
  }
}

std::vector<std::string> PublicHeaders::places(const fs::path& folder) const {
  std::vector<std::string> found;
  for (const auto& [name, tokens] : headers_) {
    const fs::path own = folder / name;
    if (!fs::exists(own)) {
      found.push_back(fmt::format("  --> {}  is missing", util::printable(own.native())));
    } else if (const auto at = first_difference(header_tokens(util::read_file(own)), tokens)) {
      found.push_back(fmt::format("  --> {}\n      {}", excerpt(own, at->left_line),
                                  excerpt(folder_ / name, at->right_line)));
    }
  }
  return found;
}

void PublicHeaders::require_same(const fs::path& folder) {
  const std::vector<std::string> found = places(folder);
  if (found.empty()) return;
  std::string other_way;
  if (Git(folder).try_ask({"rev-parse", "--verify", "HEAD"})) {
    const auto match = newest_match(folder, "");
    other_way =
        match ? "\n  = or apply it to the newest commit whose headers match: " + match->description
              : "\n  = no commit in the candidate's checkout has headers that match";
  }
  throw util::Error(
      "the candidate differs from PyTorch in {} of {}, so it cannot be overlaid\n{}\n"
      "  = build PyTorch with the change, using `tracevet integrate`{}",
      found.size(), util::count_of(headers_.size(), "public header"), util::join(found, "\n"),
      other_way);
}

std::vector<std::string> PublicHeaders::differing_in(const Git& git, const std::string& tree,
                                                     const fs::path& within) {
  const std::string folder = fmt::format("{}:{}", tree, in_repository(within).native());
  const std::string listing = git.try_ask({"ls-tree", "-r", "--full-tree", folder}).value_or("");
  std::map<std::string, std::string> blobs;
  for (const std::string_view line : util::lines_of(listing)) {  // MODE TYPE ID <tab> PATH
    const std::string_view about = line.substr(0, line.find('\t'));
    blobs.emplace(line.substr(about.size() + 1), about.substr(about.rfind(' ') + 1));
  }
  std::vector<std::string> names;
  for (const auto& [name, tokens] : headers_) {
    const auto blob = blobs.find(name);
    if (blob == blobs.end() || first_difference(tokens_of(git, blob->second), tokens))
      names.push_back(name);
  }
  return names;
}

std::optional<PublicHeaders::Match> PublicHeaders::newest_match(const fs::path& root,
                                                                const fs::path& within) {
  const Git git(root);
  const std::string tips = tips_of(git);
  // A checkout of PyTorch may have fetched the history of Kineto's own repository too.
  std::vector<fs::path> roots{git.ask({"rev-parse", "--show-prefix"})};
  if (!roots.front().empty() && !within.empty()) roots.emplace_back();
  for (const fs::path& place : roots) {
    std::set<std::string> tried;
    const fs::path folder = in_repository(place / within);
    for (const std::string_view tip : util::lines_of(tips)) {
      for (const std::string& commit : last_commit_of_each_version(git, tip, folder)) {
        if (!tried.insert(commit).second || !differing_in(git, commit, folder).empty()) continue;
        return Match{.commit = git.ask({"rev-parse", commit}),
                     .tree = git.ask({"rev-parse", fmt::format("{}:{}", commit, place.native())}),
                     .description = util::printable(git.ask(
                         {"log", "-1", "--no-show-signature", "--format=%h (%cs, %s)", commit}))};
      }
    }
  }
  return std::nullopt;
}

const std::vector<Token>& PublicHeaders::tokens_of(const Git& git, const std::string& blob) {
  const auto [entry, is_new] = blobs_.try_emplace(blob);
  if (is_new) entry->second = header_tokens(git.ask({"cat-file", "blob", blob}));
  return entry->second;
}

}  // namespace tracevet::integrate
