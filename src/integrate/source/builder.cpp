#include "integrate/source/builder.hpp"

#include "integrate/digest.hpp"
#include "integrate/inputs.hpp"
#include "integrate/installation.hpp"
#include "integrate/upstream/variables.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

/// A build leaves its own files among the untracked ones, so only a change's new sources count.
Listing local_state(const Settings& settings, const Host& host) {
  const Git git(host.folder());
  Listing state = list_files(host.folder(), git.changed_files({"HEAD"}));
  state.merge(list_files(host.folder(), overlooked_files(host.folder())));
  if (settings.is_in_place()) state.merge(list_files(host.folder(), new_host_code(settings)));
  for (const fs::path& checkout : git.checkouts())
    state[checkout] = Git(host.folder() / checkout).ask({"rev-parse", "HEAD"});
  return state;
}

/// All that a build depends on, so far as tracevet can know it.
std::string digest_inputs(const Settings& settings, const Host& host, const std::string& commit,
                          const Variables& changed) {
  std::vector<std::string> commands = settings.recipe.prepare;
  commands.insert(commands.end(), settings.recipe.build.begin(), settings.recipe.build.end());
  return digest_listing(
      {{"commit", commit},
       {"changes", host.is_clone() ? "" : digest_listing(local_state(settings, host))},
       {"submodule", settings.submodule},
       {"place", settings.candidate},
       {"candidate", digest_candidate(settings)},
       {"recipe", digest_recipe(settings, commands, changed)}});
}

}  // namespace

Builder::Builder(const Settings& settings, const Options& options, const Host& host, Steps& steps,
                 const util::Supervisor& supervisor)
    : settings_(settings),
      options_(options),
      host_(host),
      steps_(steps),
      supervisor_(supervisor),
      environment_(settings, options, &steps) {
  ScopedEnvironment::add(host.credentials());
  if (settings.recipe.profile != nullptr) require_no_contradiction(*settings.recipe.profile);
}

BuildRecord Builder::build() {
  const Recipe& recipe = settings_.recipe;
  BuildRecord record{
      .backend = recipe.name(),
      .host_commit = host_.is_clone() ? host_.fetch(settings_.ref, steps_) : host_.commit(),
      .candidate = identify_candidate(settings_)};
  record.inputs = digest_inputs(settings_, host_, record.host_commit, environment_.set_up());
  if (is_reusable(record)) {
    swap();
    steps_.reuse("build", "no input has changed since the last one; --rebuild builds anyway");
  } else {
    BuildRecord::revoke(host_.place().notes);
    clear_artifacts(options_.artifacts);
    const util::OwnedFolder::Claim claim(artifacts_folder(options_.artifacts));
    if (host_.is_clone()) {
      host_.check_out(record.host_commit, steps_, options_.run.on_stage);
      host_.update_submodules(steps_);
    }
    swap();
    swap_.value().keep_edits();
    for (const std::string& line : recipe.prepare)
      swap_.value().undo_later([&] { run_all("prepare", {line}); });
    run_all("build", recipe.build);
  }
  record.product = digest_product();
  record.save(host_.place().notes);
  record.save(options_.artifacts);
  return record;
}

BuildRecord Builder::resume() {
  const std::string backend = settings_.recipe.name();
  const std::optional<BuildRecord> local = BuildRecord::load(host_.place().notes);
  std::optional<BuildRecord> record = BuildRecord::load(options_.artifacts);
  // With nothing to install, the last build on this machine is the one that is there.
  if (settings_.recipe.install.empty() && local) record = local;
  if (!record) {
    throw util::Error(
        "there is no finished build in {}; run `tracevet integrate --only build`, or name its "
        "folder with --artifacts",
        util::quote(options_.artifacts.native()));
  }
  if (record->backend != backend)
    throw util::Error("the build is for {}, not {}; build again", util::quote(record->backend),
                      backend);
  if (record->candidate != identify_candidate(settings_))
    throw util::Error("the build is not of {} as it is now; build again",
                      util::quote(settings_.candidate.native()));

  // The tests are in the host, and must be those of the commit that was built.
  if (host_.commit() != record->host_commit) {
    if (!host_.is_clone())
      throw util::Error(
          "the build is of the host's commit {}; check that out in {}, or build again",
          abbreviate(record->host_commit), util::quote(host_.folder().native()));
    BuildRecord::revoke(host_.place().notes);
    host_.check_out(host_.fetch(record->host_commit, steps_), steps_, options_.run.on_stage);
  }
  swap();
  return *record;
}

void Builder::install() {
  // It may unpack among the artifacts, unless they are another machine's.
  std::optional<util::OwnedFolder::Claim> claim;
  if (options_.part == Part::whole) claim.emplace(artifacts_folder(options_.artifacts));
  run_all("install", settings_.recipe.install);
}

std::string Builder::digest_product() const {
  if (!settings_.recipe.install.empty()) return digest_artifacts(options_.artifacts);
  const Installation pytorch = locate_pytorch(python(), supervisor_);
  if (pytorch.library.empty()) return digest_artifacts(options_.artifacts);
  return digest_listing(
      {{"pytorch", pytorch.identity()}, {"artifacts", digest_artifacts(options_.artifacts)}});
}

bool Builder::is_reusable(const BuildRecord& wanted) const {
  if (options_.rebuild || host_.commit() != wanted.host_commit) return false;
  const auto matches = [&](const fs::path& folder) {
    const std::optional<BuildRecord> last = BuildRecord::load(folder);
    return last && last->inputs == wanted.inputs && last->product == digest_product();
  };
  return matches(host_.place().notes) &&
         (settings_.recipe.install.empty() || matches(options_.artifacts));
}

void Builder::run_all(const char* name, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) steps_.run(name, line, host_.folder());
}

void Builder::swap() {
  host_.require_place_for_candidate();
  const auto put_in_place = [&] {
    swap_.emplace(host_.place(), settings_.submodule, settings_.candidate, options_.run.on_stage);
  };
  if (settings_.is_in_place()) return put_in_place();
  steps_.perform("swap", settings_.describe_swap(), put_in_place);
}

}  // namespace tracevet::integrate
