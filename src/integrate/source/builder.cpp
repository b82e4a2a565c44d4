#include "integrate/source/builder.hpp"

#include "integrate/digest.hpp"
#include "integrate/installation.hpp"
#include "integrate/source/inputs.hpp"
#include "integrate/source/setup.hpp"
#include "integrate/upstream/variables.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

Builder::Builder(const SourceSettings& settings, const SourceOptions& options, const Host& host,
                 Steps& steps, const util::Supervisor& supervisor)
    : settings_(settings), options_(options), host_(host), steps_(steps), supervisor_(supervisor) {
  const Recipe& recipe = settings.recipe;
  const fs::path config_folder = settings.config_file.parent_path();
  Variables variables = current_environment();
  // A git hook sets these, which would point every command at the hook's repository.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) variables.erase(name);
  ScopedEnvironment::replace(variables);
  ScopedEnvironment::add({{"GIT_TERMINAL_PROMPT", "0"}});  // It would wait unseen, in a log.
  ScopedEnvironment::add({{"TRACEVET_BACKEND", recipe.profile->name},
                          {"TRACEVET_HOST", host.folder()},
                          {"TRACEVET_CANDIDATE", settings.candidate},
                          {"TRACEVET_ARTIFACTS", fs::absolute(options.artifacts)},
                          {"TRACEVET_CONFIG_DIR", config_folder}});
  if (!recipe.setup.empty()) set_up_ = source_script(recipe.setup, config_folder, steps);
  ScopedEnvironment::add(recipe.environment);
  ScopedEnvironment::add(host.credentials());
  python_ = choose_python();
  ScopedEnvironment::add({{"TRACEVET_PYTHON", python_}});
  require_no_contradiction(*recipe.profile);
}

std::string Builder::choose_python() const {
  if (!options_.python.empty()) {
    const bool is_path = options_.python.find('/') != std::string::npos;
    return is_path ? fs::absolute(options_.python).native() : options_.python;
  }
  if (!settings_.recipe.python.empty()) return settings_.recipe.python;
  // A script that activates an environment puts its Python first.
  const fs::path first = find_program("python3");
  return first != first_python_ && !first.empty() ? first.native() : options_.run.python;
}

BuildRecord Builder::build() {
  const Recipe& recipe = settings_.recipe;
  BuildRecord record{
      .backend = recipe.profile->name,
      .host_commit = host_.is_clone() ? host_.fetch(settings_.ref, steps_) : host_.commit(),
      .candidate = identify_candidate(settings_)};
  record.inputs = digest_inputs(settings_, host_, record.host_commit, set_up_);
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
  const std::string& backend = settings_.recipe.profile->name;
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
  const fs::path library = locate_pytorch(python_, supervisor_).library;
  if (library.empty()) return digest_artifacts(options_.artifacts);
  const auto written = fs::last_write_time(library).time_since_epoch().count();
  return digest_listing({{library, fmt::format("{} {}", fs::file_size(library), written)},
                         {"artifacts", digest_artifacts(options_.artifacts)}});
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
  host_.require_clean_submodule();
  steps_.perform("swap", settings_.describe_swap(), [&] {
    swap_.emplace(host_.place(), settings_.submodule, settings_.candidate, options_.run.on_stage);
  });
}

}  // namespace tracevet::integrate
