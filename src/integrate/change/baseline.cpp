#include "integrate/change/baseline.hpp"

#include <algorithm>

#include "integrate/digest.hpp"
#include "integrate/inputs.hpp"
#include "suite/out_folder.hpp"
#include "util/file.hpp"
#include "util/glob.hpp"
#include "util/sha256.hpp"
#include "util/text.hpp"

namespace tracevet::integrate {

namespace fs = std::filesystem;

namespace {

constexpr const char* stamp_name = ".tracevet-baseline";

/// A command may read a file of the candidate's for the baseline too, as it is now.
Listing changed_inputs(const Settings& settings, const Change& change) {
  const std::string commands = util::join(settings.recipe.build_kineto, "\n");
  std::vector<std::string> names = change.files;
  std::erase_if(names, [&](const auto& name) { return commands.find(name) == std::string::npos; });
  return list_files(settings.candidate, names);
}

Listing own_scenarios(const suite::Settings& settings) {
  Listing listing;
  for (const std::string& folder : settings.scenario_folders) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".py") listing[entry.path()] = util::fingerprint(entry);
    }
  }
  return listing;
}

Variables run_time_variables() {
  Variables variables = current_environment();
  std::erase_if(variables, [](const auto& entry) {
    return !util::any_matches({"KINETO_*", "*CUPTI*", "TORCH*", "PYTORCH_*", "PYTHON*", "LD_*",
                               "*_VISIBLE_DEVICES", "CPLUS_INCLUDE_PATH"},
                              entry.first);
  });
  return variables;
}

}  // namespace

std::string digest_baseline(const Settings& settings, const Change& change, const OverlayPlan& plan,
                            const Installation& pytorch, const suite::RunOptions& run,
                            const Variables& set_up) {
  return digest_listing({{"kineto", plan.before},
                         {"base", change.base.commit + change.base.host_commit},
                         {"settings", util::fingerprint(fs::canonical(settings.config_file))},
                         {"recipe", digest_recipe(settings, settings.recipe.build_kineto, set_up)},
                         {"inputs", digest_listing(changed_inputs(settings, change))},
                         {"pytorch", pytorch.identity()},
                         {"tracevet", util::sha256_of_file("/proc/self/exe")},
                         {"scenarios", digest_listing(own_scenarios(run.settings))},
                         {"variables", digest_listing(run_time_variables())}});
}

/// It holds the digest of the results, so a run that was cut short there has no stamp that fits.
std::string Baseline::stamp(bool is_of_all) const {
  return digest_listing({{"inputs", digest_},
                         {"results", util::fingerprint(folder_ / suite::OutFolder::results_name)},
                         {"backends", is_of_all ? "all" : "some"}});
}

void Baseline::keep() const {
  util::write_verbatim(folder_ / stamp_name, stamp(backends_.empty()));
}

void Baseline::revoke() const { util::write_verbatim(folder_ / stamp_name, ""); }

std::optional<model::RunReport> Baseline::load() const {
  if (!fs::exists(folder_ / stamp_name)) return std::nullopt;
  const std::string kept = util::read_own_file(folder_ / stamp_name);
  if (kept != stamp(true) && (backends_.empty() || kept != stamp(false))) return std::nullopt;

  model::RunReport run = model::read_run(folder_);
  util::release_input(folder_ / suite::OutFolder::results_name);
  if (backends_.empty()) return run;
  std::erase_if(run.results, [&](const model::Result& result) {
    return std::ranges::count(backends_, result.backend) == 0;
  });
  for (const std::string& backend : backends_) {
    if (std::ranges::count(run.results, backend, &model::Result::backend) == 0) return std::nullopt;
  }
  return run;
}

}  // namespace tracevet::integrate
