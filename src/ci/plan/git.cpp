#include "ci/plan/git.hpp"

#include "util/capture.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using Words = std::vector<std::string>;

util::Captured run_git(const std::string& folder, Words words) {
  words.insert(words.begin(), {"git", "--no-optional-locks", "-C", folder});
  return util::capture(std::move(words));
}

std::string answer(const std::string& folder, Words words) {
  util::Captured done = run_git(folder, std::move(words));
  if (done.exit.succeeded()) return std::move(done.out);
  const auto lines = util::lines_of(util::trim(done.err));
  if (lines.empty()) throw util::Error("git {}", done.exit.describe());
  throw util::Error("git says {}", util::quote(lines.front()));
}

/// For a question to which git says no by failing.
std::optional<std::string> line_if_any(const std::string& folder, Words words) {
  const util::Captured done = run_git(folder, std::move(words));
  return done.exit.succeeded() ? std::optional(std::string(util::trim(done.out))) : std::nullopt;
}

}  // namespace

Git::Git() : top_(answer(".", {"rev-parse", "--show-toplevel"})) {
  if (top_.ends_with('\n')) top_.pop_back();
}

bool Git::is_shallow() const {
  return answer(top_, {"rev-parse", "--is-shallow-repository"}).starts_with("true");
}

std::optional<std::string> Git::find_commit(const std::string& revision) const {
  if (revision.empty() || revision.starts_with('-')) return std::nullopt;
  return line_if_any(top_, {"rev-parse", "--verify", "--quiet", revision + "^{commit}"});
}

std::optional<std::string> Git::merge_base(const std::string& a, const std::string& b) const {
  return line_if_any(top_, {"merge-base", a, b});
}

std::int64_t Git::count_commits(const std::string& commit) const {
  const std::string count = answer(top_, {"rev-list", "--count", commit, "--"});
  return util::parse_integer(util::trim(count)).value_or(0);
}

std::string Git::full_name(const std::string& revision) const {
  if (revision.starts_with('-')) return {};
  const std::string name =
      line_if_any(top_, {"rev-parse", "--verify", "--quiet", "--symbolic-full-name", revision})
          .value_or("");
  return name.starts_with("refs/heads/") || name.starts_with("refs/remotes/") ? name : "";
}

std::vector<std::string> Git::changed_files(const std::string& from, const std::string& to) const {
  // Each option overrules a setting, of the user's or in .gitmodules, that would hide a name.
  Words words{"diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", from};
  if (!to.empty()) words.push_back(to);
  words.emplace_back("--");
  return util::split_at_nul(answer(top_, std::move(words)));
}

std::vector<std::string> Git::tracked_files() const {
  return util::split_at_nul(answer(top_, {"ls-files", "-z"}));
}

}  // namespace tracevet::ci
