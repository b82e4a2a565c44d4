#include "integrate/git.hpp"

#include <algorithm>

#include "util/capture.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

std::string without_line_end(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

Git::Words Git::command(const Words& words) const {
  // A git hook sets these variables, which would point every command at the hook's repository.
  Words all{"/usr/bin/env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE"};
  for (const auto& [name, value] : environment_) all.push_back(fmt::format("{}={}", name, value));
  all.insert(all.end(), {"GIT_TERMINAL_PROMPT=0", "git", "--no-optional-locks", "-C", folder_});
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

std::optional<std::string> Git::try_ask(const Words& words) const {
  const util::Captured done = util::capture(command(words));
  return done.exit.succeeded() ? std::optional(without_line_end(done.out)) : std::nullopt;
}

std::string Git::ask(const Words& words) const {
  const util::Captured done = util::capture(command(words));
  if (done.exit.succeeded()) return without_line_end(done.out);
  if (constexpr int not_found = 127; done.exit.status == not_found)
    throw util::Error("cannot run 'git'; install it, or put it on PATH");
  throw util::Error("`git {}` failed in {}: {}", words.front(), util::quote(folder_.native()),
                    util::printable(util::trim(done.err)));
}

Git::Words Git::list(const Words& words) const { return util::split_at_nul(ask(words)); }

void Git::ask_in_batches(const Words& words, const Words& items) const {
  constexpr std::ptrdiff_t batch = 400;  // Even, for options that take a value.
  for (auto next = items.begin(); next != items.end();) {
    const auto end = next + std::min(batch, items.end() - next);
    Words all = words;
    all.insert(all.end(), next, end);
    ask(all);
    next = end;
  }
}

Git::Words Git::submodules() const {
  Words paths;
  for (const std::string& entry :
       list({"ls-files", "--stage", "-z"})) {  // MODE ID STAGE <tab> PATH
    if (entry.starts_with("160000 ")) paths.push_back(entry.substr(entry.find('\t') + 1));
  }
  return paths;
}

std::vector<fs::path> Git::checkouts() const {
  std::vector<fs::path> found{"."};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const fs::path parent = found[next];
    for (const std::string& name : Git(folder_ / parent).submodules()) {
      const fs::path path = (parent / name).lexically_normal();
      // One that a symlink leads to is another checkout's.
      if (fs::exists(folder_ / path / ".git") &&
          fs::canonical(folder_ / path) == fs::canonical(folder_) / path)
        found.push_back(path);
    }
  }
  return found;
}

Git::Words Git::changed_files(const Words& commit) const {
  Words files;
  for (const fs::path& checkout : checkouts()) {
    const Git git(folder_ / checkout);
    Words question{"diff",       "--name-only",         "--no-renames",
                   "--relative", "--ignore-submodules", "-z"};
    question.insert(question.end(), commit.begin(), commit.end());
    question.insert(question.end(), {"--", "."});
    // git refuses to look at a submodule that is a symlink.
    for (const std::string& name : git.submodules())
      question.push_back(":(exclude,literal)" + name);
    for (const std::string& name : git.list(question))
      files.push_back((checkout / name).lexically_normal());
  }
  return files;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace tracevet::integrate
