#include "integrate/overlay/headers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "integrate/git.hpp"
#include "integrate/overlay/tokens.hpp"
#include "util/error.hpp"
#include "util/file.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

/// By path within their folder. Headers that only the candidate has do not count: PyTorch cannot
/// have included one unless a header that both have differs too.
using Headers = std::map<std::string, std::vector<Token>>;

Headers read_headers(const fs::path& folder) {
  Headers headers;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file())
      headers[entry.path().lexically_relative(folder)] = header_tokens(util::read_file(entry));
  }
  return headers;
}

std::string excerpt(const fs::path& file, std::size_t line) {
  const std::string name = util::printable(file.native());
  const std::string text = util::read_file(file);
  const auto lines = util::lines_of(text);
  if (line == 0 || line > lines.size()) return name + "  (the file ends)";
  return fmt::format("{}:{}  {}", name, line,
                     util::printable(util::shorten(util::trim(lines[line - 1]), 100)));
}

/// Looks through a checkout's past for the installed headers.
class History {
 public:
  History(const fs::path& folder, const Headers& installed) : git_(folder), installed_(installed) {}

  /// What the user has checked out comes first; other branches matter if that is too old.
  std::optional<std::string> newest_match() {
    if (!git_.try_ask({"rev-parse", "--verify", "HEAD"})) return std::nullopt;
    const std::string tips =
        "HEAD\n" + git_.ask({"for-each-ref", "--sort=-committerdate", "--count=10",
                             "--format=%(objectname)", "refs/heads", "refs/remotes"});
    for (const std::string_view tip : util::lines_of(tips)) {
      for (const std::string& commit : last_commit_of_each_version(std::string(tip))) {
        if (tried_.insert(commit).second && matches(commit))
          return git_.ask({"log", "-1", "--no-show-signature", "--format=%h (%cs, %s)", commit});
      }
    }
    return std::nullopt;
  }

  bool was_searched() const { return !tried_.empty(); }

 private:
  /// The tip, and the commit before each change to the headers.
  std::vector<std::string> last_commit_of_each_version(const std::string& tip) const {
    std::vector<std::string> commits{tip};
    const std::string changes =
        git_.ask({"rev-list", "--first-parent", "--max-count=1000", tip, "--", "."});
    for (const std::string_view change : util::lines_of(changes))
      commits.push_back(fmt::format("{}^", change));
    return commits;
  }

  bool matches(const std::string& commit) {
    // The first commit has no parent to list.
    const std::string listing = git_.try_ask({"ls-tree", "-r", commit}).value_or("");
    std::map<std::string, std::string> blobs;
    for (const std::string_view line : util::lines_of(listing)) {  // MODE TYPE ID <tab> PATH
      const std::string_view about = line.substr(0, line.find('\t'));
      blobs.emplace(line.substr(about.size() + 1), about.substr(about.rfind(' ') + 1));
    }
    return std::ranges::all_of(installed_, [&](const auto& header) {
      const auto blob = blobs.find(header.first);
      return blob != blobs.end() && !first_difference(tokens_of(blob->second), header.second);
    });
  }

  const std::vector<Token>& tokens_of(const std::string& blob) {
    const auto [entry, is_new] = blobs_.try_emplace(blob);
    if (is_new) entry->second = header_tokens(git_.ask({"cat-file", "blob", blob}));
    return entry->second;
  }

  Git git_;
  const Headers& installed_;
  std::set<std::string> tried_;
  std::map<std::string, std::vector<Token>> blobs_;
};

std::string other_way(const fs::path& candidate, const Headers& installed) {
  History history(candidate, installed);
  if (const auto commit = history.newest_match()) {
    return fmt::format("\n  = or apply it to the newest commit whose headers match: {}",
                       util::printable(*commit));
  }
  return history.was_searched()
             ? "\n  = no commit in the candidate's checkout has headers that match"
             : "";
}

}  // namespace

fs::path find_header_folder(const fs::path& named) {
  if (fs::exists(named / "libkineto.h")) return named;
  for (const char* within : {"libkineto/include", "include", "include/kineto", "kineto"}) {
    if (fs::exists(named / within / "libkineto.h")) return named / within;
  }
  throw util::Error(
      "there is no libkineto.h in {}; give --kineto-headers the candidate's "
      "libkineto/include",
      util::quote(named.native()));
}

void require_same_headers(const fs::path& candidate, const fs::path& installed) {
  const Headers wanted = read_headers(installed);
  std::vector<std::string> places;
  for (const auto& [name, tokens] : wanted) {
    const fs::path own = candidate / name;
    if (!fs::exists(own)) {
      places.push_back(fmt::format("  --> {}  is missing", util::printable(own.native())));
    } else if (const auto at = first_difference(header_tokens(util::read_file(own)), tokens)) {
      places.push_back(fmt::format("  --> {}\n      {}", excerpt(own, at->left_line),
                                   excerpt(installed / name, at->right_line)));
    }
  }
  if (places.empty()) return;
  throw util::Error(
      "the candidate differs from PyTorch in {} of {}, so it cannot be overlaid\n{}\n"
      "  = build PyTorch with the change, using `tracevet integrate`{}",
      places.size(), util::count_of(wanted.size(), "public header"), util::join(places, "\n"),
      other_way(candidate, wanted));
}

}  // namespace tracevet::integrate
