#include "ci/plan/change.hpp"

#include "ci/plan/file_list.hpp"
#include "ci/plan/local.hpp"
#include "ci/plan/repository.hpp"
#include "util/error.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tracevet::ci {
namespace {

using Kind = Event::Kind;

constexpr std::string_view shallow_remedy =
    "fetch all history, with fetch-depth: 0 or `git fetch --unshallow`";

std::string abbreviate(const std::string& revision) {
  constexpr std::size_t shortest_id = 40;
  const bool is_id = revision.size() >= shortest_id &&
                     revision.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_id ? revision.substr(0, 7) : util::quote(revision);
}

std::string require_commit(const Repository& repository, const std::string& revision) {
  if (auto commit = repository.find_commit(revision)) return *commit;
  if (repository.is_shallow())
    throw util::Error("the clone is shallow and lacks {}; {}", abbreviate(revision),
                      shallow_remedy);
  throw util::Error("the repository has no commit {}", abbreviate(revision));
}

std::string head_of(const Event& event, const Repository& repository) {
  return require_commit(repository, event.head.empty() ? "HEAD" : event.head);
}

/// The commit that the diff starts from. Throws Error, saying why, if there is none.
std::string find_start(const Event& event, const Repository& repository) {
  const bool is_push = event.kind == Kind::push;
  if (event.is_forced) throw util::Error("this is a force push");
  if (event.base.find_first_not_of('0') == std::string::npos) {
    if (is_push && (event.is_local || !event.base.empty())) throw util::Error("the branch is new");
    throw util::Error("there is no commit to compare with; name one with --base");
  }
  const std::string base = require_commit(repository, event.base);
  const auto common = repository.merge_base(base, head_of(event, repository));
  if (common && (!is_push || *common == base)) return *common;
  if (repository.is_shallow())
    throw util::Error("the clone is shallow and lacks the merge base; {}", shallow_remedy);
  if (is_push) throw util::Error("this is a force push, which drops {}", abbreviate(base));
  throw util::Error("the branch has no history in common with {}", abbreviate(event.base));
}

/// Looks at every commit of the push, and not only the last.
std::string sample(const Event& event, const Repository& repository, std::int64_t every) {
  if (repository.is_shallow()) throw util::Error("the clone is shallow; {}", shallow_remedy);
  const std::int64_t before = repository.count_commits(require_commit(repository, event.base));
  const std::int64_t sampled = repository.count_commits(head_of(event, repository)) / every * every;
  if (sampled <= before) return {};
  return fmt::format("commit {} is sampled, as one in every {} is", util::with_commas(sampled),
                     every);
}

void warn(Change& change, std::string message) {
  change.notices.push_back({model::Severity::warning, std::move(message)});
}

void read_diff(Change& change) {
  Event& event = change.event;
  try {
    const Repository repository;
    if (event.is_local) suppose_from_checkout(event, repository);
    const std::string start = find_start(event, repository);
    change.files =
        repository.changed_files(start, event.head.empty() ? "" : head_of(event, repository));
    change.span = fmt::format("since {}{}", abbreviate(start),
                              event.head.empty() ? ", uncommitted edits included" : "");
  } catch (const util::Error& error) {
    change.full_run = "the diff is unknown";
    warn(change, fmt::format("the diff is unknown, so this is a full run: {}", error.what()));
  }
}

}  // namespace

Change find_change(Event event, const std::string& list_file, std::int64_t full_run_every) {
  Change change{.event = std::move(event)};
  if (!list_file.empty()) {
    std::vector<std::string> files = read_file_list(list_file);
    static const util::Regex joined(R"([ ,;].*/|\.\w+[ ,;])");
    if (files.size() == 1 && joined.is_found_in(files.front())) {
      warn(change,
           fmt::format("--changed lists the one path {}; if that is several, give one a line",
                       util::quote(files.front())));
    }
    if (files.empty() && change.event.has_diff())
      warn(change, "--changed lists no file; see whether the command that made the list failed");
    if (change.event.has_diff()) change.files = std::move(files);
  } else if (change.event.has_diff()) {
    read_diff(change);
  }
  if (change.event.name.empty())
    change.event.name = change.event.kind == Kind::push ? "push" : "pull_request";

  if (change.event.kind != Kind::push || !change.files || full_run_every == 0) return change;
  try {
    if (change.event.base.empty()) throw util::Error("--changed gives none; add --base and --head");
    change.full_run = sample(change.event, Repository(), full_run_every);
  } catch (const util::Error& error) {
    // With a list of files, the user has said that there may be no repository.
    if (list_file.empty()) change.full_run = "commits cannot be counted";
    warn(change, fmt::format("commits cannot be counted, so this is {}: {}",
                             list_file.empty() ? "a full run" : "not sampled", error.what()));
  }
  return change;
}

}  // namespace tracevet::ci
